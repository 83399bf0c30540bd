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

func elements(v *hujson.Value) *[]hujson.Value {
	if v != nil {
		if array, ok := v.Value.(*hujson.Array); ok {
			return &array.Elements
		}
	}
	return &[]hujson.Value{}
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
		for _, group := range *elements(s.root.Find("/hooks/" + event)) {
			for _, handler := range *elements(group.Find("/hooks")) {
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
		// At the front, the user's last entry keeps its comma and comments as they are.
		groups.Elements = slices.Insert(groups.Elements, 0, group)
	}
	return created, nil
}

func (s *Settings) indent(depth int) string { return s.newline + strings.Repeat(s.unit, depth) }

func parse(format string, args ...any) hujson.Value {
	v, _ := hujson.Parse(fmt.Appendf(nil, format, args...)) // valid by construction
	return v
}

// Remove takes our hooks out, and those of the created containers that are then empty.
func (s *Settings) Remove(created []string) {
	for _, event := range s.host.events() {
		groups := elements(s.root.Find("/hooks/" + event))
		*groups = slices.DeleteFunc(*groups, func(group hujson.Value) bool {
			handlers := elements(group.Find("/hooks"))
			before := len(*handlers)
			*handlers = slices.DeleteFunc(*handlers, s.isOurs)
			return before > 0 && len(*handlers) == 0
		})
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
