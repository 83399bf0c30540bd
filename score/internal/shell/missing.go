package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// fileTest reads a statement such as [ -f .env ] or [ ! -e .env ], whose file is spelled out.
func fileTest(stmt *syntax.Stmt) (name string, negated bool) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) > 5 || !slices.Contains([]string{"[", "test"}, commandName(stmt)) {
		return "", false
	}
	var words []string
	for _, word := range call.Args[1:] {
		text, _ := literalText(word.Parts, false)
		switch text {
		case "]":
		case "!":
			negated = !negated
		default:
			words = append(words, text)
		}
	}
	if len(words) != 2 || !slices.Contains([]string{"-f", "-e"}, words[0]) || strings.ContainsAny(words[1], "*?[") {
		return "", false
	}
	return words[1], negated != stmt.Negated
}

// afterTest walks what runs only if a test passed, or only if it failed. Where that means that a
// file is missing, writing it replaces nothing.
func (s *Shell) afterTest(test *syntax.Stmt, passed bool, walk func() effect.Value) effect.Value {
	if name, negated := fileTest(test); name != "" && negated == passed {
		defer s.t.Missing(s.site, name)()
	}
	return walk()
}
