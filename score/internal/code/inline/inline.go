// Package inline finds the calls that matter in Python, Node, Perl, Ruby and
// similar code. It is not an interpreter: it tells code from strings and
// comments, and follows string values through names and arguments.
package inline

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// maxText bounds the strings that are followed.
const maxText = 8 << 10

// Application is a call that the language's table lists.
type Application struct {
	Name    string
	Action  rules.Action
	Args    []effect.Value // positional, with lists flattened
	Options []effect.Value // keyword arguments and the values of objects
	Source  string
}

type scanner struct {
	lexer
	t       *trace.Trace
	site    trace.Site
	origin  []int // of the holes in the code
	calls   map[string]rules.Action
	perform func(Application) effect.Value
	token   token
	last    int // where the previous token ended
	names   map[string][]effect.Value
	aliases map[string]string
	options []effect.Value // of the call being read
	module  token          // the last require("…"), and where it ended
}

// Scan hands each listed call to perform, which returns the call's result.
func Scan(t *trace.Trace, at trace.Site, language string, code effect.Value, perform func(Application) effect.Value) {
	s := scanner{
		lexer: lexer{language: t.Rules.Languages.Get(language), code: code.Text}, t: t, site: at, origin: code.From,
		calls: t.Rules.Calls(language), perform: perform, names: map[string][]effect.Value{}, aliases: map[string]string{},
	}
	for s.advance(); s.token.kind != end && !t.Refused(); {
		s.options = nil
		if s.items(""); s.token.kind == mark {
			s.advance() // a closing bracket without its opening one
		}
	}
}

func (s *scanner) advance() { s.last, s.token = s.token.end, s.next() }

func (s *scanner) is(marks string) bool {
	return s.token.kind == mark && strings.Contains(marks, s.token.text)
}

func (s *scanner) peek() token {
	ahead := s.lexer
	return ahead.next()
}

// items reads expressions up to a closing bracket or one of stops.
func (s *scanner) items(stops string) []effect.Value {
	if !s.t.Enter(s.site) {
		s.token.kind = end
		return nil
	}
	defer s.t.Leave()
	var values []effect.Value
	for s.token.kind != end && !s.is(")]}") && !s.is(stops) {
		if s.is(",;\n:") {
			s.advance()
			continue
		}
		if s.token.kind == name && s.declaration() {
			continue
		}
		after := s.peek()
		if s.token.kind != name && s.token.kind != text || after.kind != mark || after.text != "=" && after.text != ":" || strings.HasPrefix(s.code[after.end:], after.text) {
			values = append(values, s.expression()...)
			continue
		}
		key := s.token
		s.advance()
		if s.advance(); s.is(">") {
			s.advance()
		}
		value := s.expression()
		s.options = append(s.options, value...)
		if key.kind == name && after.text == "=" {
			s.names[key.text] = value
			if s.module.end == s.last {
				s.aliases[key.text] = s.module.text
			}
		}
	}
	return values
}

// expression reads one expression. A lone list keeps its elements; anything
// longer is the concatenation of its terms.
func (s *scanner) expression() []effect.Value {
	var terms [][]effect.Value
	for s.token.kind != end && !s.is(")]},;\n:") {
		switch {
		case s.token.kind == name && s.token.text == "as":
			if s.advance(); len(terms) > 0 {
				s.names[s.token.text] = terms[len(terms)-1]
			}
			s.advance()
		case s.is("/"):
			terms = append(terms, []effect.Value{effect.Literal("/")})
			s.advance()
		case s.is("%") && len(terms) > 0:
			s.advance()
			terms = [][]effect.Value{{s.format(s.flat(terms...), "%s", s.term())}}
		case s.token.kind == mark && !s.is("([{"):
			s.advance()
		default:
			terms = append(terms, s.term())
		}
	}
	if len(terms) == 1 {
		return terms[0]
	}
	if len(terms) == 0 {
		return nil
	}
	return []effect.Value{s.flat(terms...)}
}

func (s *scanner) flat(terms ...[]effect.Value) effect.Value {
	parts := slices.Concat(terms...)
	size := 0
	for _, part := range parts {
		size += len(part.Text)
	}
	if size > maxText && len(parts) > 1 {
		for i := range parts {
			parts[i].Text = ""
		}
		parts[0].Text = effect.Hole
	}
	v := effect.Join(parts, "")
	v.From = s.t.Gather(s.site, v.From)
	return v
}

func (s *scanner) unknown(terms ...[]effect.Value) []effect.Value {
	return []effect.Value{effect.Unknown(s.flat(terms...).From...)}
}

func (s *scanner) format(pattern effect.Value, slot string, args []effect.Value) effect.Value {
	parts := []effect.Value{}
	rest := pattern.Text
	for _, arg := range args {
		before, after, ok := strings.Cut(rest, slot)
		if !ok {
			arg.Text, before, after = "", "", rest
		}
		parts, rest = append(parts, effect.Literal(before), arg), after
	}
	return s.flat(append(parts, pattern.WithText(rest)))
}

// group reads a bracketed list and returns its positional and its named values.
func (s *scanner) group() (args, options []effect.Value) {
	outer := s.options
	s.options = nil
	s.advance()
	args, options = s.items(""), s.options
	s.options = outer
	if s.token.kind != end {
		s.advance()
	}
	return args, options
}

// term reads a string, a bracketed group or a name, and the calls chained to it.
func (s *scanner) term() []effect.Value {
	start, chain := s.token.start, ""
	var value []effect.Value
	switch t := s.token; {
	case t.kind == text || t.kind == backtick:
		value = []effect.Value{s.interpolate(t)}
		if s.advance(); t.kind == backtick {
			value = s.call("`", rules.Action{Role: rules.RoleScript}, value, nil, start)
		}
	case s.is("{"):
		args, options := s.group()
		s.options = append(s.options, s.flat(args, options))
		if len(options) > 0 && len(options) < 8 {
			s.options = append(s.options, options...)
		}
	case s.is("(["):
		args, options := s.group()
		value = slices.Concat(args, options)
	case t.kind == name:
		chain, value = t.text, s.names[t.text]
		if full, ok := s.aliases[chain]; ok {
			chain = full
		}
		if strings.HasSuffix(s.code[:start], "/.") { // a method of a regular expression
			chain = "." + t.text
		}
		if !s.t.Spend(s.site, trace.Visiting(len(value))) {
			value = nil
		}
		s.advance()
	case t.kind != end:
		s.advance()
	}
	return s.chained(chain, value, start)
}

// chained reads the members, indexes and calls after a term. chain is the
// dotted name so far and value what it starts from.
func (s *scanner) chained(chain string, value []effect.Value, start int) []effect.Value {
	for {
		action, listed := s.lookup(chain)
		switch next := s.peek(); {
		case s.is(".") && next.kind == name && next.start == s.token.end && next.text[0] != '$' && (action.Role != rules.RoleGetenv || s.lists(chain+"."+next.text)):
			s.advance()
			chain = chain[max(0, len(chain)-128):] + "." + s.token.text
			s.advance()
		case s.is(":") && next.text == ":" || s.is("-") && next.text == ">":
			s.advance()
			s.token.text = "."
		case s.is("("):
			args, options := s.group()
			chain, value = s.invoke(chain, value, args, options, start)
		case listed && action.Role == rules.RoleGetenv:
			return s.environment(chain, action, start)
		case listed && s.language.BareCalls && (s.token.kind == text || s.token.kind == name || s.is("[")):
			outer := s.options
			s.options = nil
			args := s.items(";\n")
			args, s.options = s.call(chain, action, args, s.options, start), outer
			return args
		case s.is("[") && s.token.start == s.last:
			args, options := s.group()
			chain, value = "", s.unknown(value, args, options)
		case chain == "":
			return value
		case listed && action.Role == "" || listed && s.language.BareCalls && strings.Contains(chain, "."):
			return s.call(chain, action, value, nil, start)
		default:
			if assumed, ok := s.t.Assumed(chain); ok {
				return []effect.Value{assumed}
			}
			if value == nil || strings.Contains(chain, ".") {
				return s.unknown(value)
			}
			return value
		}
	}
}

// interpolate fills in a string's {name}, #{name} and ${name}.
func (s *scanner) interpolate(t token) effect.Value {
	v := effect.Literal(t.text)
	if !v.Known() {
		v.From = s.origin
	}
	if !t.template {
		return v
	}
	var parts []effect.Value
	rest := t.text
	for {
		before, inside, opened := strings.Cut(rest, "{")
		inside, after, closed := strings.Cut(inside, "}")
		if !opened || !closed || !s.t.Enter(s.site) {
			return s.flat(append(parts, v.WithText(rest)))
		}
		inner := *s
		inner.lexer = lexer{language: s.language, code: inside}
		inner.advance()
		parts, rest = append(parts, effect.Literal(strings.TrimRight(before, "#$")), s.flat(s.flatList(inner.items("")))), after
		s.t.Leave()
	}
}
