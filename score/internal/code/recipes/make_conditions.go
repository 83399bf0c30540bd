package recipes

import (
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// conditionals is the open if…endif blocks, outermost first.
type conditionals []block

type block struct {
	active  bool // the current branch is being read
	settled bool // no later branch can be
	unknown int  // the unknown conditions so far
}

func (c conditionals) active() bool { return len(c) == 0 || c[len(c)-1].active }

// conditional carries out a line that opens, continues or closes a block, and reports whether it is one.
func (f *makefile) conditional(open *conditionals, line effect.Value) bool {
	word, rest := firstWord(line.Text)
	switch {
	case word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef":
		*open = append(*open, block{settled: !open.active()})
	case len(*open) == 0:
		return false
	case word == "endif":
		*open = (*open)[:len(*open)-1]
		return true
	case word == "else":
		word, rest = firstWord(rest)
	default:
		return false
	}
	b := &(*open)[len(*open)-1]
	if b.active = false; b.settled {
		return true
	}
	holds, known := f.test(word, line.WithText(rest))
	if !known {
		holds = f.world.Takes(b.unknown)
		b.unknown++
	}
	b.active, b.settled = holds, holds
	return true
}

// test evaluates a condition. That of a plain else is empty, and holds.
func (f *makefile) test(kind string, condition effect.Value) (holds, known bool) {
	switch kind {
	case "ifdef", "ifndef":
		value := f.lookup(f.expand(condition).Text)
		return (value.Text != "") == (kind == "ifdef"), value.Known()
	case "ifeq", "ifneq":
		sides := arguments(strings.TrimSuffix(strings.TrimPrefix(condition.Text, "("), ")"), 2)
		if len(sides) < 2 {
			return false, false
		}
		a, b := f.expand(condition.WithText(sides[0])), f.expand(condition.WithText(sides[1]))
		return (strings.TrimSpace(a.Text) == strings.TrimSpace(b.Text)) == (kind == "ifeq"), a.Known() && b.Known()
	}
	return true, true
}
