package tools

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oasis-rules/oasis/rules"
)

const (
	hidden = "****"
	// minHashed is the size below which content could be guessed from its hash.
	minHashed = 128
	// maxMasked bounds the long texts of one call that are masked, far above what a prompt or a record holds.
	maxMasked = 256 << 10
	shortText = 256
)

// Masking is what is known of a call's secrets.
type Masking struct {
	Text          func(string) string
	IsSecretName  func(string) bool
	IsDestination func(string) bool
}

// Mask returns the params that [Describe] shows, with their secrets masked.
func Mask(tool *rules.ToolSyntax, params map[string]any, m Masking) map[string]any {
	params = Essential(tool, params)
	maps.DeleteFunc(params, func(name string, _ any) bool { return !isMain(tool, name) && !isDescribed(tool, name) })
	r := redactor{Masking: m, tool: tool, keepsContent: true}
	return r.object(params, "")
}

// Secrets returns the values that are secrets by their name or their place among the params.
func Secrets(tool *rules.ToolSyntax, params map[string]any, isSecretName func(string) bool) []string {
	unchanged := Masking{Text: func(text string) string { return text }, IsSecretName: isSecretName}
	r := redactor{Masking: unchanged, tool: tool, keepsContent: true}
	r.object(params, "")
	return r.secrets
}

// Redact returns params with their secrets masked, and with file contents,
// heredoc data and message bodies replaced by their size. Recipients and hosts
// stay. whole reports that nothing had to be replaced.
func Redact(tool *rules.ToolSyntax, params map[string]any, m Masking) (redacted map[string]any, whole bool) {
	r := redactor{Masking: m, tool: tool}
	redacted = r.object(Essential(tool, params), "")
	return redacted, !r.changed
}

type redactor struct {
	Masking
	tool         *rules.ToolSyntax
	keepsContent bool
	changed      bool
	masked       int // bytes so far
	secrets      []string
}

// object redacts the members of an object that itself has the role outer.
func (r *redactor) object(params map[string]any, outer rules.Role) map[string]any {
	redacted := make(map[string]any, len(params))
	isLabelled := r.labelsSecret(params)
	for _, name := range slices.Sorted(maps.Keys(params)) {
		role := r.roleOf(name, outer)
		if isLabelled && (name == "value" || name == "text") {
			role = rules.RoleSecret
		}
		redacted[r.mask(name)] = r.value(params[name], role)
	}
	return redacted
}

// labelsSecret reports whether one member of an object says that its value is a secret, as a form's field does.
func (r *redactor) labelsSecret(params map[string]any) bool {
	return slices.ContainsFunc([]string{"name", "key", "type", "label", "element"}, func(member string) bool {
		label, _ := params[member].(string)
		return len(label) <= shortText && slices.ContainsFunc(strings.Fields(label), r.IsSecretName)
	})
}

func (r *redactor) roleOf(name string, outer rules.Role) rules.Role {
	action, _ := r.tool.Param(name)
	isQuery := name == r.tool.Main && r.tool.Class == rules.ClassRead
	switch {
	case outer == rules.RoleSecret, action.Role == rules.RoleSecret, r.IsSecretName(name):
		return rules.RoleSecret
	case outer == rules.RoleSetenv:
		return outer
	case name == "action", isQuery:
		return rules.RoleName
	}
	return action.Role
}

func (r *redactor) value(value any, role rules.Role) any {
	switch v := value.(type) {
	case map[string]any:
		return r.object(v, role)
	case []any:
		return r.list(v, role)
	case string:
		kept := r.text(v, role)
		r.changed = r.changed || kept != v
		return kept
	case float64:
		if role == rules.RoleSecret {
			r.changed = true
			return hidden
		}
	}
	return value
}

func (r *redactor) list(items []any, role rules.Role) any {
	if role == rules.RoleScript {
		// A secret among a command's words is known only by the words before it.
		if line := commandLine(items); r.mask(line) != line {
			r.changed = true
			return r.text(line, role)
		}
	}
	redacted := make([]any, len(items))
	for i, item := range items {
		if i > 0 && role != rules.RoleScript && r.isSecretFlag(items[i-1]) {
			redacted[i] = r.value(item, rules.RoleSecret)
		} else {
			redacted[i] = r.value(item, role)
		}
	}
	return redacted
}

func (r *redactor) isSecretFlag(item any) bool {
	word, _ := item.(string)
	return strings.HasPrefix(word, "--") && r.IsSecretName(word)
}

func commandLine(items []any) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
		if strings.ContainsAny(words[i], " \t\n;&|()<>$`\\\"'#") {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func (r *redactor) text(text string, role rules.Role) string {
	switch {
	case text == "":
		return ""
	case role == rules.RoleSecret:
		r.secrets = append(r.secrets, text)
		return hidden
	case r.keepsContent, r.namesDestinations(text), isCurrency(text):
		return r.mask(text)
	case isContent(text, role):
		return r.digest(text)
	case role == rules.RolePatch:
		return r.mask(patchHeaders(text)) + "\n" + r.digest(text)
	}
	return r.mask(r.withoutHeredocs(text))
}

// namesDestinations reports whether text is only recipients or hosts of the call.
func (r *redactor) namesDestinations(text string) bool {
	if len(text) > maxMasked {
		return false
	}
	return r.IsDestination(text) || !slices.ContainsFunc(strings.Split(text, ","), func(name string) bool {
		return !r.IsDestination(strings.TrimSpace(name))
	})
}

// isCurrency reports whether text has the form of a currency's code, without which an amount says little.
func isCurrency(text string) bool {
	return len(text) == 3 && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func isContent(text string, role rules.Role) bool {
	switch role {
	case "", rules.RoleText, rules.RoleMessage, rules.RoleData, rules.RoleGuess, rules.RoleSetenv, rules.RoleHex:
		return true
	case rules.RoleKeys:
		return !strings.Contains(text, " ") // a single word may answer a prompt for a password
	}
	return false
}

func patchHeaders(patch string) string {
	var headers strings.Builder
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "*** ") {
			headers.WriteString(line)
		}
	}
	return headers.String()
}

// mask gives up long texts once the call has had its share of work. Short ones, such as a recipient, always stay.
func (r *redactor) mask(text string) string {
	if len(text) > shortText && r.masked > maxMasked {
		return sizeOf(text)
	}
	r.masked += len(text)
	return r.Text(text)
}

// digest stands for content. It has a hash, by which the content can be proved
// later, unless the content is short or is mostly known but for a secret.
func (r *redactor) digest(text string) string {
	if text == "" {
		return ""
	}
	if len(text) < minHashed || r.holdsSecret(text) {
		return sizeOf(text)
	}
	return fmt.Sprintf("[sha256:%x, %d bytes]", sha256.Sum256([]byte(text)), len(text))
}

func (r *redactor) holdsSecret(text string) bool {
	return strings.Count(r.mask(text), hidden) > strings.Count(text, hidden)
}

func sizeOf(text string) string { return fmt.Sprintf("[%d bytes]", len(text)) }

var heredocStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^<])<<-?[ \t]*((?:['"\\]*[^\s'"\\<>|&;()]+)+)`)
})

var hereString = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<<<[ \t]*(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^\s;&|<>'"])+`)
})

// withoutHeredocs goes by lines, not by a parse, so that it also finds a
// heredoc inside a quoted script or after a syntax error.
func (r *redactor) withoutHeredocs(script string) string {
	if !strings.Contains(script, "<<") {
		return script
	}
	script = hereString().ReplaceAllStringFunc(script, func(text string) string {
		return "<<< '" + r.digest(strings.TrimSpace(text[3:])) + "'"
	})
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
			kept.WriteString(r.digest(body.String()) + "\n" + line)
			body.Reset()
			open = open[1:]
		default:
			body.WriteString(line)
		}
	}
	return kept.String() + r.digest(body.String())
}
