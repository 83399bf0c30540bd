package recipes

import (
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// follow leaves alone a file that is there and needs nothing: it is up to date.
func (f *makefile) follow(goal Goal, need func(book, Goal)) {
	name := goal.Name
	rules, stem := f.rulesFor(name)
	var needs []string
	for _, r := range rules {
		for _, setting := range r.settings {
			variable, _, _, _ := cutAssignment(setting.Text)
			defer f.save(variable)()
			f.assignment(setting)
		}
		f.world.Within(len(r.needs)*(8+len(stem)), func() {
			for _, each := range r.needs {
				needs = append(needs, strings.Replace(each, "%", stem, 1))
			}
		})
	}
	if len(needs) == 0 && !f.phony[name] && f.world.Built(name) {
		return
	}
	for _, each := range needs {
		need(f, Goal{Name: each})
	}
	all := strings.Join(needs, " ")
	first, _ := firstWord(all)
	for _, automatic := range [...][2]string{
		{"@", name}, {"@D", path.Dir(name)}, {"@F", path.Base(name)}, {"*", stem},
		{"<", first}, {"^", all}, {"+", all}, {"?", all},
	} {
		defer f.bind(automatic[0], effect.Literal(automatic[1]))()
	}
	for _, r := range rules {
		f.run(r.recipe)
	}
}

// rulesFor returns a target's rules and, if those have no recipe, the pattern rules that match.
func (f *makefile) rulesFor(name string) (rules []*rule, stem string) {
	rules = slices.Clip(f.rules[name])
	if slices.ContainsFunc(rules, func(r *rule) bool { return r.recipe != nil }) {
		return rules, effect.Hole
	}
	stem = effect.Hole
	f.world.Within(4*len(f.patterns), func() {
		for _, pattern := range f.patterns {
			if part, ok := match(pattern, name); ok && !f.usedPatterns[pattern] {
				f.usedPatterns[pattern] = true
				rules, stem = append(rules, f.rules[pattern]...), part
			}
		}
	})
	if len(rules) == 0 {
		rules = f.rules[".DEFAULT"]
	}
	return rules, stem
}

// run gives each line of a recipe a shell of its own, or all one under .ONESHELL.
func (f *makefile) run(recipe []effect.Value) {
	var commands []effect.Value
	for _, line := range recipe {
		recurses := strings.Contains(line.Text, "$(MAKE)") || strings.Contains(line.Text, "${MAKE}")
		line = f.expand(line)
		f.world.Within(16+len(line.Text), func() {
			for text := range strings.Lines(line.Text) {
				command := strings.TrimLeft(text, "@-+ \t")
				if !f.dryRun || recurses || strings.Contains(text[:len(text)-len(command)], "+") {
					commands = append(commands, line.WithText(command))
				}
			}
		})
	}
	if f.rules[".ONESHELL"] != nil {
		commands = []effect.Value{effect.Join(commands, "\n")}
	}
	for _, command := range commands {
		f.world.Run(Command{Script: command})
	}
}
