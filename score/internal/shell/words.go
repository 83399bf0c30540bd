package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

const (
	globChars = "*?["
	// maxBraceWords bounds one word's brace expansion.
	maxBraceWords = 1024
)

// words expands the parts of words into fields. Package expand cannot be used
// for this: it has no way to carry unknown text or where a value came from.
type words struct {
	shell   *Shell
	split   bool   // unquoted expansions are split into fields
	escapes string // what a backslash escapes inside quotes
	fields  []effect.Value
	pieces  []effect.Value // of the field being built
}

// fields expands words as the arguments of a command.
func (s *Shell) fields(list []*syntax.Word) []effect.Value {
	w := words{shell: s, split: true, escapes: "$`\"\\\n", fields: make([]effect.Value, 0, len(list))}
	for _, word := range list {
		if plain, ok := s.plain(word); ok {
			w.fields = append(w.fields, plain)
			continue
		}
		for _, each := range s.braces(word) {
			w.parts(each.Parts, false)
			w.end()
		}
	}
	return w.fields
}

// word expands a word without splitting it, as in an assignment.
func (s *Shell) word(word *syntax.Word) effect.Value {
	if word == nil {
		return effect.Value{}
	}
	w := words{shell: s, escapes: "$`\"\\\n"}
	w.parts(word.Parts, false)
	return w.single()
}

// plain is the short way for the most common words, which need no expansion.
func (s *Shell) plain(word *syntax.Word) (effect.Value, bool) {
	if len(word.Parts) == 1 {
		switch part := word.Parts[0].(type) {
		case *syntax.Lit:
			if !strings.ContainsAny(part.Value, `\~*?[`) && !mayHaveBraces(part.Value) {
				return s.literal(part.Value), true
			}
		case *syntax.SglQuoted:
			return s.literal(part.Value), !part.Dollar
		}
	}
	return effect.Value{}, false
}

// literal returns source text, whose holes were filled in from outside the script.
func (s *Shell) literal(text string) effect.Value {
	v := effect.Value{Text: text, Glob: s.source.glob && strings.ContainsAny(text, globChars)}
	if len(s.source.from) > 0 && !v.Known() {
		v.From = s.source.from
	}
	return v
}

func mayHaveBraces(text string) bool { return text != "{}" && strings.IndexByte(text, '{') >= 0 }

func (s *Shell) braces(word *syntax.Word) []*syntax.Word {
	opened := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opened += strings.Count(lit.Value, "{")
		}
	}
	if opened > trace.MaxDepth {
		s.t.Add(s.site, effect.Opaque, s.site.Span, nil)
	}
	if opened == 0 || opened > trace.MaxDepth {
		return []*syntax.Word{word}
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	shortenSequences(split)
	var expanded []*syntax.Word
	for each, err := range expand.BracesSeq(nil, split) {
		if err != nil || len(expanded) == maxBraceWords {
			s.t.Add(s.site, effect.Opaque, s.site.Span, nil)
			break
		}
		if len(expanded) > 0 && !s.t.Spend(s.site, trace.Walking(len(s.text(word)))+trace.Making(2*opened)) {
			break
		}
		expanded = append(expanded, each)
	}
	return expanded
}

// shortenSequences reads {1..5000} as its two ends: the numbers between add nothing.
func shortenSequences(word *syntax.Word) {
	for _, part := range word.Parts {
		brace, ok := part.(*syntax.BraceExp)
		if ok && brace.Sequence && strings.Trim(brace.Elems[0].Lit(), "-0123456789") == "" {
			brace.Sequence, brace.Elems = false, brace.Elems[:2]
		}
	}
}

func (w *words) add(v effect.Value) { w.pieces = append(w.pieces, v) }

func (w *words) end() {
	if len(w.pieces) > 0 {
		w.fields = append(w.fields, w.shell.joined(w.pieces))
		w.pieces = w.pieces[:0]
	}
}

func (w *words) single() effect.Value {
	w.end()
	return effect.Join(w.fields, " ")
}

func (w *words) parts(parts []syntax.WordPart, quoted bool) {
	s := w.shell
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			w.text(p.Value, quoted, i == 0, len(parts) == 1)
		case *syntax.SglQuoted:
			text := p.Value
			if p.Dollar {
				text, _, _ = expand.Format(&expand.Config{}, text, nil)
				text, _, _ = strings.Cut(text, "\x00")
			}
			w.add(s.literal(text))
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				w.add(effect.Value{})
			}
			w.parts(p.Parts, true)
		case *syntax.ParamExp:
			elements, separate := s.parameter(p)
			if !separate {
				elements = []effect.Value{effect.Join(elements, " ")}
			}
			for n, element := range elements {
				if n > 0 {
					w.end()
				}
				w.expansion(element, quoted)
			}
		case *syntax.CmdSubst:
			w.expansion(s.substitute(p), quoted)
		case *syntax.ProcSubst:
			w.add(s.processSubstitution(p))
		case *syntax.ArithmExp:
			s.nested(func() { s.expression(p.X) })
			w.add(effect.Literal("0")) // any number is as good as another
		case *syntax.ExtGlob:
			text := effect.Hole + "*"
			if p.Op != syntax.GlobExcept {
				options := strings.Split(p.Pattern.Value, "|")
				text = options[s.choices.pick(p.Pattern.Value, len(options))]
			}
			w.add(effect.Value{Text: text, Glob: true})
		default:
			w.add(effect.Unknown())
		}
	}
}

// text adds literal source, removing backslashes and expanding a leading ~.
func (w *words) text(text string, quoted, first, only bool) {
	s := w.shell
	if first && !quoted {
		// Shells also expand a ~ after the = of a word that looks like an assignment.
		if name, value, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
			w.add(effect.Literal(name + "="))
			text = "~" + value
		}
		prefix, _, slash := strings.Cut(text, "/")
		prefixEnds := slash || only
		if prefixEnds && strings.HasPrefix(text, "~") {
			w.add(s.tilde(prefix))
			text = text[len(prefix):]
		}
	}
	glob := !quoted && strings.ContainsAny(text, globChars)
	if strings.IndexByte(text, '\\') >= 0 {
		text, glob = unescape(text, w.escapes, quoted)
	}
	if text != "" || quoted {
		v := s.literal(text)
		if glob && w.split {
			v.Glob = true
		}
		w.add(v)
	}
}

func unescape(text, escapes string, quoted bool) (plain string, glob bool) {
	var b strings.Builder
	escapable := func(b byte) bool { return !quoted || strings.IndexByte(escapes, b) >= 0 }
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && escapable(text[i+1]) {
			if i++; text[i] != '\n' {
				b.WriteByte(text[i])
			}
			continue
		}
		if !quoted && strings.IndexByte(globChars, text[i]) >= 0 {
			glob = true
		}
		b.WriteByte(text[i])
	}
	return b.String(), glob
}

func (s *Shell) tilde(prefix string) effect.Value {
	var name string
	switch prefix {
	case "~":
		name = "HOME"
	case "~+":
		name = "PWD"
	case "~-":
		name = "OLDPWD"
	default:
		return effect.Literal(s.t.ExpandHome(prefix))
	}
	elements, _ := s.elements(name)
	if len(elements) == 0 {
		return effect.Literal(s.t.Env.Home)
	}
	return elements[0]
}

// expansion adds the result of an expansion, split into fields unless quoted.
func (w *words) expansion(v effect.Value, quoted bool) {
	if !w.shell.t.Spend(w.shell.site, trace.Scanning(len(v.Text))) {
		v = effect.Unknown(v.From...)
	}
	if quoted || !w.split || v.Text == effect.Hole {
		w.add(v)
		return
	}
	separators := " \t\n"
	if ifs, ok := w.shell.Getenv("IFS"); ok && ifs.Known() {
		separators = ifs.Text
	}
	for text := v.Text; text != ""; {
		n := strings.IndexAny(text, separators)
		if n < 0 {
			n = len(text)
		}
		if n > 0 {
			if !w.shell.t.Spend(w.shell.site, trace.Making(1)) {
				w.add(effect.Unknown(v.From...))
				return
			}
			w.add(effect.Value{Text: text[:n], From: v.From, Glob: strings.ContainsAny(text[:n], globChars)})
		}
		if n < len(text) {
			w.end()
		}
		text = strings.TrimLeft(text[n:], separators)
	}
}

func (s *Shell) substitute(c *syntax.CmdSubst) (out effect.Value) {
	s.subshell(func() {
		s.stdout = nil
		if len(c.Stmts) == 1 && onlyReads(c.Stmts[0]) {
			s.nested(func() { out = s.t.Read(s.site, s.word(c.Stmts[0].Redirs[0].Word)) }) // $(<file)
			return
		}
		out = s.list(c.Stmts, false)
	})
	out.Text = strings.TrimRight(out.Text, "\n")
	return out
}

func onlyReads(stmt *syntax.Stmt) bool {
	return stmt.Cmd == nil && len(stmt.Redirs) == 1 && stmt.Redirs[0].Op == syntax.RdrIn
}

func (s *Shell) abs(name string) string { return trace.Abs(s.site.Dir, name) }
