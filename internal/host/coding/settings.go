package coding

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/oasis-rules/oasis/i18n"
)

var bom = []byte("\uFEFF")

// Command returns the hook's command line. It names the home itself, so that a
// project's environment cannot swap the rules. The hosts carry on after a
// missing binary or a crash, so any failure becomes status 2.
func (h *Host) Command(binary, home string) (string, error) {
	var err error
	quote := func(word string) string {
		quoted, fault := syntax.Quote(word, syntax.LangPOSIX)
		if fault != nil {
			err = fault
		}
		return quoted
	}
	return fmt.Sprintf("%s hook %s --home %s || { echo 'OASIS: oasis doctor' >&2; exit 2; }", quote(binary), h.Name, quote(home)), err
}

// Settings is a host's JSON file, edited in place: other hooks, comments and
// layout stay byte for byte.
type Settings struct {
	host *Host
	root hujson.Value
	bom  bool
	// unit is one level of the file's indentation, and newline its line end.
	unit, newline string
}

// ParseSettings reads a settings file, which may be empty.
func (h *Host) ParseSettings(data []byte) (*Settings, error) {
	s := &Settings{host: h, unit: "  ", newline: "\n"}
	if data, s.bom = bytes.CutPrefix(data, bom); len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{\n}\n")
	}
	var err error
	if s.root, err = hujson.Parse(data); err != nil {
		return nil, i18n.Msg("install.bad_json", "cause", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := s.root.Value.(*hujson.Object)
	if !ok {
		return nil, i18n.Msg("input.wrong_type", "key", "/")
	}
	if bytes.Contains(data, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		if i := strings.LastIndexByte(before, '\n'); i >= 0 && strings.TrimSpace(before[i:]) == "" {
			s.unit = before[i+1:]
		}
	}
	return s, nil
}

// Bytes returns the file.
func (s *Settings) Bytes() []byte {
	if s.bom {
		return slices.Concat(bom, s.root.Pack())
	}
	return s.root.Pack()
}

// Text returns the string or literal at a JSON pointer, or "".
func (s *Settings) Text(pointer string) string { return text(s.root.Find(pointer)) }

func text(v *hujson.Value) string {
	if v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}

// array returns an empty one for anything that is not an array.
func array(v *hujson.Value) *hujson.Array {
	if v != nil {
		if found, ok := v.Value.(*hujson.Array); ok {
			return found
		}
	}
	return &hujson.Array{}
}

func (s *Settings) isOurs(handler hujson.Value) bool {
	command := text(handler.Find("/command"))
	return strings.Contains(command, "oasis hook "+s.host.Name) || strings.Contains(command, "oasis' hook "+s.host.Name)
}

func (h *Host) events() []string { return append([]string{h.Before}, h.After...) }

// Has reports whether every event has exactly one hook of ours, with this command and for every tool.
func (s *Settings) Has(command string) bool {
	for _, event := range s.host.events() {
		var found []string
		for _, group := range array(s.root.Find("/hooks/" + event)).Elements {
			for _, handler := range array(group.Find("/hooks")).Elements {
				if s.isOurs(handler) {
					found = append(found, text(group.Find("/matcher")), text(handler.Find("/command")))
				}
			}
		}
		if !slices.Equal(found, []string{s.host.Matcher, command}) {
			return false
		}
	}
	return true
}

// position returns where our hook for an event stands, as "GROUP:HANDLER".
func (s *Settings) position(event string) string {
	for i, group := range array(s.root.Find("/hooks/" + event)).Elements {
		if j := slices.IndexFunc(array(group.Find("/hooks")).Elements, s.isOurs); j >= 0 {
			return fmt.Sprintf("%d:%d", i, j)
		}
	}
	return ""
}

// Add puts the hook in, in place of any older one. It returns the JSON
// pointers of the containers that it had to create.
func (s *Settings) Add(command string) (created []string, err error) {
	if s.Has(command) {
		return nil, nil
	}
	s.Remove(nil)
	for _, event := range s.host.events() {
		for depth, level := range []struct{ parent, name, empty string }{{"", "hooks", "{%s}"}, {"/hooks", event, "[%s]"}} {
			pointer := level.parent + "/" + level.name
			parent, ok := s.root.Find(level.parent).Value.(*hujson.Object)
			if !ok {
				return nil, i18n.Msg("input.wrong_type", "key", level.parent)
			}
			if s.root.Find(pointer) == nil {
				name := hujson.Value{BeforeExtra: hujson.Extra(s.indent(depth + 1)), Value: hujson.String(level.name)}
				parent.Members = slices.Insert(parent.Members, 0, hujson.ObjectMember{Name: name, Value: parse(" "+level.empty, s.indent(depth+1))})
				created = append(created, pointer)
			}
		}
		groups, ok := s.root.Find("/hooks/" + event).Value.(*hujson.Array)
		if !ok {
			return nil, i18n.Msg("input.wrong_type", "key", "/hooks/"+event)
		}
		group := parse(`%s{"matcher": %q, "hooks": [{"type": "command", "command": %s, "timeout": %d}]}`,
			s.indent(3), s.host.Matcher, []byte(hujson.String(command)), s.host.Timeout)
		appendGroup(groups, group)
	}
	return created, nil
}

// appendGroup adds at the end, because Codex ties its trust in a hook to the
// hook's position. A comment after the last entry stays with that entry.
func appendGroup(groups *hujson.Array, group hujson.Value) {
	if n := len(groups.Elements); n > 0 && groups.Elements[n-1].AfterExtra != nil {
		group.AfterExtra = hujson.Extra{} // a trailing comma
	}
	comment, rest := splitLastLine(groups.AfterExtra)
	if len(bytes.TrimSpace(rest)) == 0 {
		group.BeforeExtra, groups.AfterExtra = slices.Concat(comment, group.BeforeExtra), rest
	}
	groups.Elements = append(groups.Elements, group)
}

// removeGroup undoes appendGroup, wherever the group now stands.
func removeGroup(groups *hujson.Array, i int) {
	group := groups.Elements[i]
	comment, _ := splitLastLine(group.BeforeExtra)
	if groups.Elements = slices.Delete(groups.Elements, i, i+1); i < len(groups.Elements) {
		groups.Elements[i].BeforeExtra = slices.Concat(comment, groups.Elements[i].BeforeExtra)
		return
	}
	groups.AfterExtra = slices.Concat(comment, groups.AfterExtra)
	if i > 0 && group.AfterExtra != nil && groups.Elements[i-1].AfterExtra == nil {
		groups.Elements[i-1].AfterExtra = hujson.Extra{}
	}
}

// splitLastLine cuts before the last line end.
func splitLastLine(extra hujson.Extra) (before, last hujson.Extra) {
	i := max(bytes.LastIndexByte(extra, '\n'), 0)
	if i > 0 && extra[i-1] == '\r' {
		i--
	}
	return extra[:i:i], extra[i:]
}

func (s *Settings) indent(depth int) string { return s.newline + strings.Repeat(s.unit, depth) }

func parse(format string, args ...any) hujson.Value {
	v, _ := hujson.Parse(fmt.Appendf(nil, format, args...)) // valid by construction
	return v
}

// Remove takes our hooks out, and those of the created containers that are then empty.
func (s *Settings) Remove(created []string) {
	for _, event := range s.host.events() {
		groups := array(s.root.Find("/hooks/" + event))
		for i, group := range slices.Backward(groups.Elements) {
			handlers := array(group.Find("/hooks"))
			before := len(handlers.Elements)
			if handlers.Elements = slices.DeleteFunc(handlers.Elements, s.isOurs); before > 0 && len(handlers.Elements) == 0 {
				removeGroup(groups, i)
			}
		}
	}
	for _, pointer := range slices.Backward(slices.Sorted(slices.Values(created))) {
		i := strings.LastIndexByte(pointer, '/')
		if v := s.root.Find(pointer); strings.HasPrefix(pointer, "/hooks") && v != nil && len(bytes.Trim(v.Pack(), "{}[] \t\r\n")) == 0 {
			if parent, ok := s.root.Find(pointer[:i]).Value.(*hujson.Object); ok {
				parent.Members = slices.DeleteFunc(parent.Members, func(m hujson.ObjectMember) bool { return text(&m.Name) == pointer[i+1:] })
			}
		}
	}
}

// Empty reports whether the file holds nothing at all.
func (s *Settings) Empty() bool { return len(bytes.Trim(s.root.Pack(), "{} \t\r\n")) == 0 }
