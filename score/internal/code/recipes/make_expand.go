package recipes

import (
	"strconv"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// expand replaces each $X, $(…) and ${…}.
func (f *makefile) expand(v effect.Value) effect.Value {
	if !strings.Contains(v.Text, "$") {
		return v
	}
	out := effect.Unknown(v.From...)
	f.world.Within(16+len(v.Text), func() {
		parts := []effect.Value{v.WithText("")}
		for text := v.Text; text != ""; {
			before, after, _ := strings.Cut(text, "$")
			parts = append(parts, effect.Literal(before))
			if after == "" {
				break
			}
			name := after[:1]
			text = after[1:]
			if name == "(" || name == "{" {
				end := closing(after)
				name, text = after[1:end], after[min(end+1, len(after)):]
			} else if name == "$" {
				parts = append(parts, effect.Literal("$"))
				continue
			}
			parts = append(parts, f.reference(name))
		}
		out = effect.Join(parts, "")
	})
	return out
}

// closing returns the index of the bracket that closes text's first, or its length.
func closing(text string) int {
	opener, closer, depth := text[0], byte(')'), 0
	if opener == '{' {
		closer = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

// arguments splits text at its outermost commas into at most n parts.
func arguments(text string, n int) (args []string) {
	for i := indexOutside(text, ","); i >= 0 && len(args) < n-1; i = indexOutside(text, ",") {
		args, text = append(args, text[:i]), text[i+1:]
	}
	return append(args, text)
}

// reference returns the value of what stands between $( and ).
func (f *makefile) reference(text string) effect.Value {
	if i := indexOutside(text, " \t"); i > 0 && !strings.Contains(text[:i], ":") {
		return f.function(text[:i], strings.TrimLeft(text[i:], " \t"))
	}
	name, change, _ := strings.Cut(f.expand(effect.Literal(text)).Text, ":")
	value := f.lookup(name)
	if from, to, ok := strings.Cut(change, "="); ok {
		if !strings.Contains(from, "%") {
			from, to = "%"+from, "%"+to
		}
		return f.replaceWords(value, from, to)
	}
	return value
}

func (f *makefile) lookup(name string) effect.Value {
	v, set := f.vars[name]
	switch {
	case strings.Contains(name, effect.Hole) || v.open:
		return effect.Unknown()
	case !set:
		return f.world.Getenv(name)
	}
	out := effect.Unknown(v.From...)
	f.world.Within(len(v.Text)+8*len(v.From), func() {
		if out = v.Value; !v.expanded {
			defer f.save(name)()
			f.vars[name] = variable{open: true}
			out = f.expand(v.Value)
		}
	})
	return out
}

// maxArguments is how many arguments of a function are told apart.
const maxArguments = 10

func (f *makefile) function(name, text string) effect.Value {
	raw := arguments(text, maxArguments)
	arg := func(i int) effect.Value {
		if i >= len(raw) {
			return effect.Value{}
		}
		return f.expand(effect.Literal(raw[i]))
	}
	switch name {
	case "shell":
		return f.shell(f.expand(effect.Literal(text)))
	case "strip", "sort", "wildcard":
		return arg(0)
	case "patsubst":
		return f.replaceWords(arg(2), arg(0).Text, arg(1).Text)
	case "addprefix":
		return f.replaceWords(arg(1), "%", arg(0).Text+"%")
	case "addsuffix":
		return f.replaceWords(arg(1), "%", "%"+arg(0).Text)
	case "if":
		if condition := arg(0); condition.Known() && strings.TrimSpace(condition.Text) != "" {
			return arg(1)
		} else if condition.Known() {
			return arg(2)
		}
	case "foreach":
		var results []effect.Value
		each, list := strings.TrimSpace(raw[0]), arg(1)
		for word := range strings.FieldsSeq(list.Text) {
			f.world.Within(16+len(text), func() {
				defer f.bind(each, list.WithText(word))()
				results = append(results, arg(2))
			})
		}
		return effect.Join(results, " ")
	case "call":
		args := make([]effect.Value, len(raw))
		for i := range raw {
			args[i] = arg(i)
		}
		for i, value := range args {
			defer f.bind(strconv.Itoa(i), value)()
		}
		return f.lookup(strings.TrimSpace(args[0].Text))
	}
	return effect.Unknown(f.expand(effect.Literal(text)).From...)
}

// bind sets a variable and returns the function that puts it back.
func (f *makefile) bind(name string, value effect.Value) (restore func()) {
	restore = f.save(name)
	f.vars[name] = variable{Value: value, expanded: true}
	return restore
}

func (f *makefile) save(name string) (restore func()) {
	old, set := f.vars[name]
	return func() {
		if delete(f.vars, name); set {
			f.vars[name] = old
		}
	}
}

func (f *makefile) shell(command effect.Value) effect.Value {
	out := f.world.Run(Command{Script: command})
	return out.WithText(strings.Join(strings.Fields(out.Text), " "))
}

// replaceWords rewrites the words that match a % pattern.
func (f *makefile) replaceWords(list effect.Value, from, to string) effect.Value {
	words, out := strings.Fields(list.Text), effect.Unknown(list.From...)
	f.world.Within(len(words)*len(to), func() {
		for i, word := range words {
			if stem, ok := match(strings.TrimSpace(from), word); ok {
				words[i] = strings.Replace(strings.TrimSpace(to), "%", stem, 1)
			}
		}
		out.Text = strings.Join(words, " ")
	})
	return out
}

// match returns what a pattern's % stands for in word.
func match(pattern, word string) (stem string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == word
	}
	stem, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(stem, suffix)
	return stem, starts && ends
}
