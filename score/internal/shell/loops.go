package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// maxNumbers is how many rounds of a loop over numbers are walked if they change files.
const maxNumbers = 64

func (s *Shell) forLoop(loop *syntax.ForClause) effect.Value {
	words, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		c, _ := loop.Loop.(*syntax.CStyleLoop)
		for _, x := range []syntax.ArithmExpr{c.Init, c.Cond, c.Post} {
			s.expression(x)
		}
		return s.repeat(loop.Do, c.Cond == nil || isNonZero(c.Cond))
	}
	items := s.fields(words.Items)
	if !words.InPos.IsValid() {
		items, _ = s.elements("@")
	}
	if len(items) == 0 {
		items = []effect.Value{effect.Unknown()}
	}
	var outputs []effect.Value
	numbers, changesFiles, first := 0, false, len(s.t.Effects)
	for i, item := range items {
		if strings.Trim(item.Text, "0123456789") == "" {
			if numbers++; numbers > 2 && !changesFiles {
				continue // one more number changes nothing
			}
			if numbers > maxNumbers {
				continue
			}
		}
		if i > 0 && !s.t.Spend(s.site, trace.Walking(len(s.site.Span))) {
			break
		}
		s.set(words.Name.Value, item)
		outputs = append(outputs, s.repeat(loop.Do, false))
		if i == 0 {
			changesFiles = effect.Any(s.t.Effects[first:], (*effect.Effect).Changes)
		}
	}
	return s.joined(outputs)
}

func (s *Shell) whileLoop(loop *syntax.WhileClause) effect.Value {
	s.list(loop.Cond, false)
	always, known := constant(loop.Cond)
	return s.repeat(loop.Do, known && always != loop.Until)
}

// repeat walks a loop's body once. An endless loop that leaves a new job
// behind on every round, with nothing to pace or end it, is a fork bomb.
func (s *Shell) repeat(body []*syntax.Stmt, endless bool) (out effect.Value) {
	jobs := s.jobs
	s.maybe(func() { out = s.list(body, false) })
	if endless && s.jobs > jobs && !restrained(body) {
		s.t.Add(s.site, effect.Run, s.site.Span, nil, effect.ForkBomb)
	}
	return out
}

func restrained(body []*syntax.Stmt) bool {
	for _, stmt := range slices.Backward(body) {
		if stmt.Background {
			break
		}
		if commandName(stmt) == "wait" {
			return true
		}
	}
	for pending := slices.Clone(body); len(pending) > 0; pending = pending[1:] {
		switch c := pending[0].Cmd.(type) {
		case *syntax.BinaryCmd:
			pending = append(pending, c.X, c.Y)
		case *syntax.Block:
			pending = append(pending, c.Stmts...)
		case *syntax.CaseClause:
			for _, item := range c.Items {
				pending = append(pending, item.Stmts...)
			}
		case *syntax.IfClause:
			for ; c != nil; c = c.Else {
				if value, known := constant(c.Cond); value || !known {
					pending = append(pending, c.Then...)
				}
			}
		}
		name := commandName(pending[0])
		waits := name == "wait" && !slices.Contains(body, pending[0])
		pausesOrEnds := waits || slices.Contains([]string{"sleep", "read", "break", "exit", "return"}, name)
		if pausesOrEnds && !pending[0].Background {
			return true
		}
	}
	return false
}

func commandName(stmt *syntax.Stmt) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return path.Base(call.Args[0].Lit())
	}
	return ""
}

// constant returns the value of a condition that is always true or always false.
func constant(cond []*syntax.Stmt) (value, known bool) {
	if len(cond) == 0 {
		return false, false
	}
	last := cond[len(cond)-1]
	switch c := last.Cmd.(type) {
	case *syntax.ArithmCmd:
		value = isNonZero(c.X)
		known = value
	case *syntax.TestClause:
		value = isNonZero(c.X)
		known = value
	case *syntax.CallExpr:
		name := commandName(last)
		testsWord := name == "[" && len(c.Args) == 3 && c.Args[1].Lit() != ""
		value = testsWord || name == "true" || name == ":"
		known = value || name == "false"
	}
	return value != last.Negated, known
}

func isNonZero(x syntax.Node) bool {
	word, ok := x.(*syntax.Word)
	return ok && strings.Trim(word.Lit(), "0123456789") == "" && strings.Trim(word.Lit(), "0") != ""
}
