package tools

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/rules"
)

// Essential returns the parameters that shape what a call does, with commands trimmed.
func Essential(tool *rules.ToolSyntax, params map[string]any) map[string]any {
	essential := make(map[string]any, len(params))
	for name, value := range params {
		if text, ok := value.(string); ok && tool.ParamActions[name].Role == rules.RoleScript {
			value = strings.TrimSpace(text)
		}
		if value != nil && !slices.Contains(tool.Cosmetic, name) {
			essential[name] = value
		}
	}
	return essential
}

// Describe returns a call's arguments as a person needs to see them: the
// command or path first, then name=value for the rest. The content of a file
// is left out.
func Describe(tool *rules.ToolSyntax, params map[string]any) string {
	if text, ok := params[tool.Main].(string); ok && len(params) == 1 {
		return text
	}
	params = Essential(tool, params)
	var first string
	var rest []string
	onFile := tool.Known && tool.Main == "path"
	for _, name := range slices.Sorted(maps.Keys(params)) {
		action, listed := tool.Param(name)
		text, isText := params[name].(string)
		switch {
		case isText && first == "" && (name == tool.Main || listed && action.Role == tool.ParamActions[tool.Main].Role && action.Role != ""):
			first = text
		case listed || !onFile:
			encoded, _ := json.Marshal(params[name], json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
			rest = append(rest, name+"="+string(encoded))
		}
	}
	if first == "" || len(rest) == 0 {
		return first + strings.Join(rest, " ")
	}
	return first + "  (" + strings.Join(rest, " ") + ")"
}

// Redact returns params with file contents, heredoc data and message bodies
// replaced by their hash and size, and with mask applied to the rest. whole
// reports that nothing had to be replaced.
func Redact(tool *rules.ToolSyntax, params map[string]any, mask func(string) string) (redacted map[string]any, whole bool) {
	r := redactor{tool: tool, mask: mask}
	return r.object(Essential(tool, params)), !r.changed
}

type redactor struct {
	tool    *rules.ToolSyntax
	mask    func(string) string
	changed bool
}

func (r *redactor) object(params map[string]any) map[string]any {
	redacted := make(map[string]any, len(params))
	for name, value := range params {
		action, _ := r.tool.Param(name)
		role := action.Role
		if name == "action" || name == r.tool.Main && r.tool.Class == rules.ClassRead {
			role = rules.RoleName
		}
		redacted[r.mask(name)] = r.value(value, role)
	}
	return redacted
}

func (r *redactor) value(value any, role rules.Role) any {
	switch v := value.(type) {
	case map[string]any:
		if role == rules.RoleSetenv {
			return r.value(fmt.Sprint(v), role)
		}
		return r.object(v)
	case []any:
		// A secret among a command's words is known only by the word before it.
		if words := strings.Trim(fmt.Sprint(v), "[]"); role == rules.RoleScript && r.mask(words) != words {
			r.changed = true
			return r.text(words, role)
		}
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = r.value(item, role)
		}
		return items
	case string:
		kept := r.text(v, role)
		r.changed = r.changed || kept != v
		return kept
	}
	return value
}

func (r *redactor) text(text string, role rules.Role) string {
	switch role {
	case "", rules.RoleText, rules.RoleMessage, rules.RoleData, rules.RoleGuess, rules.RoleSetenv, rules.RoleHex:
		return digest(text)
	case rules.RoleKeys:
		if !strings.Contains(text, " ") { // a single word may answer a prompt for a password
			return digest(text)
		}
	case rules.RolePatch:
		var headers strings.Builder
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "*** ") {
				headers.WriteString(line)
			}
		}
		return r.mask(headers.String()) + "\n" + digest(text)
	}
	return r.mask(withoutHeredocs(text))
}

func digest(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("[sha256:%x, %d bytes]", sha256.Sum256([]byte(text)), len(text))
}

var heredocStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^<])<<-?[ \t]*((?:['"\\]*[^\s'"\\<>|&;()]+)+)`)
})

var hereString = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<<<[ \t]*(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^\s;&|<>'"])+`)
})

// withoutHeredocs goes by lines, not by a parse, so that it also finds a
// heredoc inside a quoted script or after a syntax error.
func withoutHeredocs(script string) string {
	if !strings.Contains(script, "<<") {
		return script
	}
	script = hereString().ReplaceAllStringFunc(script, func(text string) string { return "<<< '" + digest(strings.TrimSpace(text[3:])) + "'" })
	var (
		kept, body strings.Builder
		open       []string
	)
	for line := range strings.Lines(script) {
		switch {
		case len(open) == 0:
			kept.WriteString(line)
			for _, match := range heredocStart().FindAllStringSubmatch(line, -1) {
				open = append(open, strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(match[1]))
			}
		case strings.Trim(line, "\t\r\n") == open[0]:
			kept.WriteString(digest(body.String()) + "\n" + line)
			body.Reset()
			open = open[1:]
		default:
			body.WriteString(line)
		}
	}
	return kept.String() + digest(body.String())
}
