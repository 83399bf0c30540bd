// Package tools turns a tool call into effects, by the ruleset's table of
// tools. Parameters take the same roles as programs' arguments, so one rule
// covers cat, read and an attachment alike.
package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/programs"
	"github.com/oasis-rules/oasis/score/internal/shell"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// CodeMode is the table's name for OpenClaw's outer exec, which holds JavaScript.
const CodeMode = "code_mode_exec"

// Unwrap returns the call inside a wrapper such as OpenClaw's tool_call.
func Unwrap(set *rules.Set, name string, params map[string]any) (string, map[string]any) {
	for set.Tool(name).Tags.Has("wrapper") {
		id, _ := params["id"].(string)
		args, ok := params["args"].(map[string]any)
		if id == "" || !ok {
			break
		}
		name, params = id[strings.LastIndexByte(id, ':')+1:], args
	}
	return name, params
}

// Trace records the effects of a call and returns the tool's class and tags.
func Trace(t *trace.Trace, dir, name string, params map[string]any) (rules.Class, effect.Tags) {
	if code, ok := params["code"].(string); ok && name == "exec" && (params["command"] == nil || params["command"] == any(code)) {
		// Only the host knows that this is Code Mode, so it is read both ways.
		Trace(t, dir, name, map[string]any{"command": code})
		for i, e := range t.Effects {
			if e.Verb == effect.Opaque && !e.Tags.Has(effect.OverLimit) {
				t.Effects[i].Verb = effect.Text
			}
		}
		Trace(t, dir, CodeMode, params)
		return rules.ClassExecute, effect.Tags{effect.Shell}
	}
	tool := t.Rules.Tool(name)
	action, _ := params["action"].(string)
	class, tags := tool.Treatment(action)
	r := reader{tool: tool, other: t.Rules.Tool(rules.UnknownTool), pathRole: cmp.Or(NameRole(t.Rules, name), rules.RoleRead), Invocation: programs.Invocation{
		Trace: t, Shell: shell.New(t), Tags: tags, Language: tool.Language,
		Site: trace.Site{Program: name, Dir: dir, Span: name},
		Line: effect.Literal(strings.TrimSpace(name + " " + action)),
	}}
	r.walk("", rules.Action{}, params, tool.Known)
	if t.Refused() {
		return class, tags
	}
	// A search that names no path searches the current folder.
	if tags.Has(effect.Recursive) && !slices.ContainsFunc(r.Uses, func(u programs.Use) bool { return u.Role == rules.RoleRead }) {
		r.Uses = append(r.Uses, programs.Use{Role: rules.RoleRead, Value: effect.Literal(".")})
	}
	r.Perform()
	return class, r.Tags
}

type reader struct {
	programs.Invocation
	tool, other *rules.ToolSyntax
	pathRole    rules.Role
	size        int
}

// NameRole guesses from an unlisted tool's name what it does to its paths. It
// returns "" if the name does not say.
func NameRole(set *rules.Set, name string) (role rules.Role) {
	tool := set.Tool(name)
	if tool.Known {
		return ""
	}
	var spaced strings.Builder
	previous := ' '
	for _, r := range name[strings.LastIndex(name, "__")+1:] {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	for word := range strings.FieldsSeq(spaced.String()) {
		// In get_and_delete the second word is the one that matters.
		if action, ok := tool.WordActions[word]; ok && (role == "" || role.Reads()) {
			role = action.Role
		}
	}
	return role
}

// walk visits every value. A value takes the meaning of the nearest key that has one.
func (r *reader) walk(key string, action rules.Action, value any, known bool) {
	switch v := value.(type) {
	case string:
		r.text(key, action, v)
	case bool:
		if v {
			r.Tags = r.Tags.With(action.Tags...)
		}
	case []any:
		if !r.Trace.Enter(r.Site) {
			return
		}
		if action.Role == rules.RoleScript && len(v) > 1 && !strings.HasSuffix(key, "s") {
			action.Role = rules.RoleCommand // a command given as its words
		}
		for _, item := range v {
			r.walk(key, action, item, known)
		}
		r.Trace.Leave()
	case map[string]any:
		if key != "" && !r.Trace.Enter(r.Site) {
			return
		}
		if key != "" {
			defer r.Trace.Leave()
		}
		names := slices.AppendSeq(make([]string, 0, 8), maps.Keys(v))
		slices.Sort(names)
		for _, name := range names {
			r.size += len(name)
			if text, ok := v[name].(string); ok && action.Role == rules.RoleSetenv {
				r.text(name, action, name+"="+text)
				continue
			}
			tool := r.tool
			if !known {
				tool = r.other
			}
			own, listed := tool.Param(name)
			if !listed {
				if own = action; !known && action.Role == "" {
					own.Role = rules.RoleGuess
				}
			}
			r.walk(name, own, v[name], known && own.Role != rules.RoleGuess)
		}
	}
}

func (r *reader) text(key string, action rules.Action, text string) {
	t := r.Trace
	if r.size += len(text); r.size > trace.MaxParams {
		t.Refuse(r.Site, "parameters > 16 MiB")
	}
	if action.Role == rules.RoleScript && len(text) > trace.MaxCommand {
		t.Refuse(r.Site, "command > 1 MiB")
	}
	if t.Refused() || text == "" {
		return
	}
	t.Earn(len(text))
	added := t.Add(trace.Site{Program: r.Site.Program, Span: text}, effect.Text, text, nil)
	role := action.Role
	switch role {
	case "", rules.RoleText:
		r.Line.From = t.Gather(r.Site, append(r.Line.From, added))
		return
	case rules.RoleGuess:
		var nested map[string]any
		if text[0] == '{' && json.Unmarshal([]byte(text), &nested) == nil {
			r.walk(key, rules.Action{}, nested, false)
			return
		}
		if address.IsURL(text) {
			break
		}
		if !strings.ContainsAny(text[:1], "/~.") || strings.Contains(text, "\n") {
			t.Add(r.Site, effect.Text, text, nil, effect.Outgoing)
			return
		}
		fallthrough
	case rules.RoleOpen:
		role = r.pathRole
	}
	value := effect.Literal(text)
	switch role {
	case rules.RoleRead, rules.RoleList, rules.RoleSearch, rules.RoleWrite, rules.RoleEdit, rules.RoleDelete, rules.RoleUpload, rules.RoleDir, rules.RoleCreate:
		value = r.path(text)
		if r.Site.Span == r.Site.Program {
			r.Site.Span = text
		}
		if role == rules.RoleDelete && !r.tool.Known {
			action.Tags = action.Tags.With(effect.Recursive)
		}
	}
	r.Uses = append(r.Uses, programs.Use{Role: role, Value: value, Tags: action.Tags})
}

// path reads a path as hosts do: they trim it, and take ~, a leading @ and file: URLs.
func (r *reader) path(text string) effect.Value {
	text = strings.TrimPrefix(strings.TrimSpace(text), "@")
	if name, ok := trace.FilePath(text); ok {
		text = name
	}
	return effect.Value{Text: r.Trace.ExpandHome(text), Glob: strings.ContainsAny(text, "*?[")}
}
