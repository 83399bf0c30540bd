package inline

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
)

// atKey reports whether the token starts KEY = VALUE, KEY: VALUE or KEY => VALUE.
func (s *scanner) atKey() bool {
	if s.token.kind != name && s.token.kind != text {
		return false
	}
	after := s.peek()
	assigns := after.text == "=" || after.text == ":"
	return assigns && after.kind == mark && !strings.HasPrefix(s.code[after.end:], after.text)
}

// follows reports whether one of the marks stands before the token.
func (s *scanner) follows(marks string) bool {
	before := strings.TrimRight(s.code[max(0, s.token.start-128):s.token.start], " \t\r\n")
	return before != "" && strings.IndexByte(marks, before[len(before)-1]) >= 0
}

// keyed reads an assignment or a named argument.
func (s *scanner) keyed() {
	key := s.token
	s.advance()
	assigns := s.is("=")
	s.advance()
	isFunction := false
	if s.is(">") {
		isFunction = !s.language.BareCalls
		s.advance()
	}
	first, outer := s.token, s.optionTags
	s.optionTags = nil
	value := s.expression()
	s.options = s.bounded(append(s.options, value...))
	if key.kind == name && assigns {
		s.names[key.text], s.objects[key.text] = value, s.optionTags
		if s.module.end == s.last {
			s.aliases[key.text] = s.module.text
		}
	}
	s.optionTags = outer
	if isFunction || isNothing(first) {
		return
	}
	s.noteOption(key.text)
	if len(value) == 1 {
		s.noteOption(key.text + "=" + value[0].Text)
	}
}

func isNothing(t token) bool {
	return t.kind == name && slices.Contains([]string{"None", "null", "nil", "undefined", "false", "False"}, t.text)
}

// noteLoneValue reads {body} as {body: body}, and a string by itself as a method, as in request("POST", url).
func (s *scanner) noteLoneValue() {
	switch next := s.peek().text; {
	case s.token.kind == text && next == ",":
		s.noteOption("method=" + s.token.text)
	case s.token.kind != name || !s.follows("{,"):
	case next == "}" || next == ",":
		s.noteOption(s.token.text)
	}
}

func (s *scanner) noteOption(option string) {
	if len(option) < 64 {
		s.optionTags = s.optionTags.With(s.meanings[strings.ToLower(option)].Tags...)
	}
}

// redirect reads awk's print > FILE, print | COMMAND, COMMAND | getline and getline < FILE.
// It returns the terms of the expression so far.
func (s *scanner) redirect(terms [][]effect.Value) [][]effect.Value {
	start, operator := s.token.start, s.token.text
	getline := strings.Contains(s.code[max(0, start-32):start], "getline")
	for s.advance(); s.is(">|&=") && s.token.start == s.last; s.advance() {
		operator += s.token.text
	}
	action, listed := s.calls[operator]
	found := Application{Name: operator, Action: action}
	switch {
	case !listed || !s.t.Enter(s.site):
		return terms
	case action.Role == rules.RoleScript && s.token.text == "getline":
		found.Args = []effect.Value{s.flat(s.flatList(slices.Concat(terms...)))}
	case operator == "<" && getline, operator != "<" && s.printing:
		s.printing = false
		found.Args, found.Fed = s.flatList(s.expression()), true
	}
	s.t.Leave()
	if found.Args == nil {
		return terms
	}
	return [][]effect.Value{s.call(found, start)}
}
