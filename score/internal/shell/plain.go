package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// PlainWords returns the words of a script that is one command with nothing
// but literal arguments: no second command, redirect, assignment, variable,
// substitution or brace. Quotes are removed, and wildcards stay.
func PlainWords(script string) ([]string, bool) {
	stmts, err := parse(script, nil)
	if err != nil || len(stmts) != 1 {
		return nil, false
	}
	stmt := stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns)+len(stmt.Redirs) > 0 || stmt.Background || stmt.Coprocess || stmt.Negated {
		return nil, false
	}
	list := make([]string, len(call.Args))
	for i, word := range call.Args {
		if list[i], ok = literalText(word.Parts, false); !ok {
			return nil, false
		}
	}
	return list, true
}

func literalText(parts []syntax.WordPart, quoted bool) (string, bool) {
	var all strings.Builder
	for _, part := range parts {
		text, ok := "", false
		switch p := part.(type) {
		case *syntax.Lit:
			text, _ = unescape(p.Value, "$`\"\\\n", quoted)
			ok = quoted || !mayHaveBraces(p.Value)
		case *syntax.SglQuoted:
			text, ok = p.Value, !p.Dollar
		case *syntax.DblQuoted:
			text, ok = literalText(p.Parts, true)
		}
		if !ok || strings.Contains(text, effect.Hole) {
			return "", false
		}
		all.WriteString(text)
	}
	return all.String(), true
}
