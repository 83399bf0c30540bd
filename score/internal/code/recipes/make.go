package recipes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// makefile is the variables and rules read so far. It knows the common part of
// GNU make's language, and compares no file times.
type makefile struct {
	world        World
	dryRun       bool
	vars         map[string]variable
	rules        map[string][]*rule
	patterns     []string
	usedPatterns map[string]bool // one use of each stands for all
	phony        map[string]bool
	first        string
}

type variable struct {
	effect.Value
	expanded bool // set with := and not =
	fixed    bool // set on the command line
	open     bool // being expanded: where a recursive function ends cannot be known
}

type rule struct {
	needs    []string
	recipe   []effect.Value
	settings []effect.Value // assignments that hold for this target and what it needs
}

// Make follows the targets that a call of make names, after reading the texts
// given to --eval.
func Make(world World, call Call, inline []effect.Value) {
	f := &makefile{
		world: world, dryRun: call.DryRun, vars: map[string]variable{}, rules: map[string][]*rule{},
		usedPatterns: map[string]bool{}, phony: map[string]bool{},
	}
	var targets []string
	for _, word := range slices.Concat(call.Words, call.Passed) {
		if name, value, ok := cutSetting(word); ok {
			f.vars[strings.TrimRight(name, ":+")] = variable{Value: value, fixed: true}
		} else if strings.Trim(name, "0123456789.") != "" { // a number belongs to -j or -l
			targets = append(targets, name)
		}
	}
	f.bind("CURDIR", effect.Literal(call.Dir))
	f.bind("MAKECMDGOALS", effect.Literal(strings.Join(targets, " ")))
	for _, text := range inline {
		f.parse("", text)
	}
	for _, name := range call.Files {
		world.Load(name, f.parse)
	}
	if len(targets) == 0 {
		targets = strings.Fields(cmp.Or(f.lookup(".DEFAULT_GOAL").Text, f.first))
	}
	goals := make([]Goal, len(targets))
	for i, name := range targets {
		goals[i].Name = name
	}
	walk(world, f, goals)
}

// parse reads a makefile's text, running what make runs while it reads.
func (f *makefile) parse(_ string, source effect.Value) {
	var (
		open  conditionals
		last  *rule
		lines = logicalLines(source.Text)
	)
	for i := 0; i < len(lines); i++ {
		if command, ok := strings.CutPrefix(lines[i], "\t"); ok && last != nil {
			if open.active() {
				last.recipe = append(last.recipe, source.WithText(command))
			}
			continue
		}
		line := source.WithText(statement(lines[i]))
		word, rest := firstWord(line.Text)
		switch {
		case word == "" || f.conditional(&open, line):
		case word == "define":
			start := i + 1
			for i++; i < len(lines) && statement(lines[i]) != "endef"; {
				i++
			}
			if open.active() {
				f.assign(strings.TrimRight(rest, ":?+= "), "", source.WithText(strings.Join(lines[start:i], "\n")))
			}
		case !open.active():
		case word == "include" || word == "-include" || word == "sinclude":
			for name := range strings.FieldsSeq(f.expand(line.WithText(rest)).Text) {
				f.world.Load(name, f.parse)
			}
		case f.assignment(line):
			last = nil
		default:
			last = f.addRule(line)
		}
	}
}

// logicalLines splits text at the line ends that no backslash continues.
func logicalLines(text string) []string {
	joined := strings.NewReplacer(`\\`, `\\`, "\\\n\t", " ", "\\\n", " ")
	return strings.Split(joined.Replace(unixText(text)), "\n")
}

// statement returns a line without its comment and modifiers.
func statement(line string) string {
	if i := indexOutside(line, "#"); i >= 0 {
		line = line[:i]
	}
	for {
		word, rest := firstWord(line)
		if word != "export" && word != "override" && word != "private" {
			return strings.TrimSpace(line)
		}
		line = rest
	}
}

func firstWord(line string) (word, rest string) {
	line = strings.TrimLeft(line, " \t")
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return line[:i], strings.TrimLeft(line[i:], " \t")
	}
	return line, ""
}

// indexOutside finds one of chars that is not escaped and not inside brackets.
func indexOutside(text, chars string) int {
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(chars, c) >= 0:
			return i
		case c == '\\' && strings.HasPrefix(text[i+1:], "#"):
			i++
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth = max(depth-1, 0)
		}
	}
	return -1
}

// cutAssignment splits NAME OP= VALUE, where OP is empty or one of : :: ? + !.
func cutAssignment(line string) (name, op, value string, ok bool) {
	i := indexOutside(line, "=")
	if i < 0 {
		return "", "", "", false
	}
	name = strings.TrimRight(line[:i], ":?+!")
	return strings.TrimSpace(name), line[len(name):i], strings.TrimSpace(line[i+1:]), indexOutside(name, ":;") < 0
}

// assignment carries out a line that sets a variable, and reports whether it is one.
func (f *makefile) assignment(line effect.Value) bool {
	name, op, value, ok := cutAssignment(line.Text)
	if ok {
		f.assign(f.expand(line.WithText(name)).Text, op, line.WithText(value))
	}
	return ok
}

func (f *makefile) assign(name, op string, value effect.Value) {
	old, set := f.vars[name]
	extendsExpanded := op == "+" && old.expanded
	v := variable{Value: value, expanded: extendsExpanded || op == "!" || strings.HasPrefix(op, ":")}
	if v.expanded {
		v.Value = f.expand(value)
	}
	switch op {
	case "!":
		v.Value = f.shell(v.Value)
	case "+":
		f.world.Within(len(old.Text)/8, func() { v.Value = effect.Join([]effect.Value{old.Value, v.Value}, " ") })
	case "?":
		if set || !f.world.Getenv(name).Empty() {
			return
		}
	}
	if !old.fixed {
		f.vars[name] = v
	}
}

// addRule reads TARGETS: NEEDS; COMMAND. Any other line is only expanded.
func (f *makefile) addRule(line effect.Value) *rule {
	colon := indexOutside(line.Text, ":")
	if colon < 0 {
		f.expand(line)
		return nil
	}
	r, rest := &rule{}, strings.TrimLeft(line.Text[colon:], ":")
	if _, _, _, ok := cutAssignment(rest); ok {
		r.settings = []effect.Value{line.WithText(statement(rest))}
	} else {
		if i := indexOutside(rest, ";"); i >= 0 {
			rest, r.recipe = rest[:i], []effect.Value{line.WithText(rest[i+1:])}
		}
		r.needs = slices.DeleteFunc(strings.Fields(f.expand(line.WithText(rest)).Text), func(need string) bool {
			return need == "|" || strings.HasSuffix(need, ":")
		})
	}
	for target := range strings.FieldsSeq(f.expand(line.WithText(line.Text[:colon])).Text) {
		special := target[0] == '.' && !strings.Contains(target, "/")
		switch {
		case target == ".PHONY":
			for _, name := range r.needs {
				f.phony[name] = true
			}
		case strings.Contains(target, "%"):
			if f.rules[target] == nil {
				f.patterns = append(f.patterns, target)
			}
		case f.first == "" && r.settings == nil && !special:
			f.first = target
		}
		f.rules[target] = append(f.rules[target], r)
	}
	return r
}
