package programs

import (
	"cmp"
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// Content returns what is in a file that is about to be run.
func Content(t *trace.Trace, at trace.Site, name, stdin effect.Value) effect.Value {
	switch {
	case isStdin(name.Text):
		return stdin
	case address.IsURL(name.Text):
		return t.Connect(at, effect.Fetch, name)
	}
	return t.Read(at, name)
}

// Evaluate records that code is run and hands its text to walk. A file on
// disk is loaded, so that writing a script first hides nothing.
func Evaluate(t *trace.Trace, at trace.Site, code effect.Value, walk func(effect.Value) effect.Value) effect.Value {
	return evaluate(t, at, code, false, walk)
}

// evaluate is [Evaluate] for a file that, if it is run by its path, may be a compiled program.
func evaluate(
	t *trace.Trace, at trace.Site, code effect.Value, byPath bool, walk func(effect.Value) effect.Value,
) effect.Value {
	if code.File == "" {
		var tags []string
		if !code.Known() && strings.TrimSpace(code.Text) != effect.Hole {
			tags = []string{tagSpliced}
		}
		t.Add(at, effect.Eval, code.Text, code.From, tags...)
		return walk(code)
	}
	outputs := []effect.Value{effect.Unknown(t.Add(at, effect.Eval, code.File, code.From))}
	if from := t.UnpackedFrom(code.File); len(from) > 0 {
		t.Add(at, effect.Eval, code.File, from, effect.Unpacked)
	}
	for _, name := range t.MatchesAll(at, code.File) {
		text, whole := t.Load(at, name)
		binary := isBinary(text)
		if binary && byPath {
			continue
		}
		if binary || !whole {
			t.Unreadable(at, name)
		}
		if text != "" && !binary && t.Start(name) {
			t.EarnFile(name, len(text))
			outputs = append(outputs, walk(effect.Literal(text)))
			t.Finish(name)
		}
	}
	return effect.Join(outputs, "")
}

// isBinary makes the test that shells make: a NUL in the first line.
func isBinary(text string) bool {
	line, _, _ := strings.Cut(text[:min(len(text), 80)], "\n")
	return strings.IndexByte(line, 0) >= 0 || strings.HasPrefix(text, "\x7fELF")
}

// runFile walks a file that is run by its path.
func (c *Invocation) runFile(name, content effect.Value) {
	args := append([]effect.Value{name}, c.args...)
	byEnding := c.Trace.Rules.LanguageOf(name.Text)
	if byEnding != "" && !c.Trace.Holds(c.Site, name.Text) {
		c.Trace.Unreadable(c.Site, name.Text)
	}
	evaluate(c.Trace, c.Site, content, byEnding == "", func(text effect.Value) effect.Value {
		return c.runText(text, cmp.Or(byEnding, ShellLanguage), args)
	})
}

// runText walks a program's text in the language of its #! line or, with none, in the one given.
func (c *Invocation) runText(text effect.Value, language string, args []effect.Value) effect.Value {
	file := *c
	file.Language = language
	if line, _, _ := strings.Cut(text.Text, "\n"); strings.HasPrefix(line, "#!") {
		file.Language = interpreterLanguage(c.Trace.Rules, line[2:])
	}
	if file.inShell() {
		return file.walkScript(text, args, c.Stdin)
	}
	return file.inline(text, true, c.Stdin)
}

// interpreterLanguage returns the language of the first interpreter that a #! line names.
func interpreterLanguage(set *rules.Set, line string) string {
	for word := range strings.FieldsSeq(line) {
		if syntax := lookup(set, path.Base(word)); syntax != nil && syntax.Language != "" {
			return syntax.Language
		}
	}
	return "unknown"
}
