package makefile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// Build runs the recipes of the goals, or of the default one, and of all that
// they need. A file that is there and needs nothing is up to date. A dry run has
// only the commands that make runs even then.
func (f *File) Build(goals []string, dryRun bool) {
	if len(goals) == 0 {
		goals = strings.Fields(cmp.Or(f.lookup(".DEFAULT_GOAL").Text, f.first))
	}
	b := build{File: f, dryRun: dryRun, done: map[string]bool{}, phony: map[string]bool{}}
	for _, r := range f.rules[".PHONY"] {
		for _, name := range r.needs {
			b.phony[name] = true
		}
	}
	for _, goal := range goals {
		b.target(goal)
	}
}

type build struct {
	*File
	dryRun bool
	phony  map[string]bool
	done   map[string]bool // targets, and patterns, of which one use stands for all
}

func (b build) target(name string) {
	if b.done[name] {
		return
	}
	b.done[name] = true
	b.world.Within(16+len(b.patterns)+len(name), func() {
		rules, stem := b.rulesFor(name)
		var needs []string
		for _, r := range rules {
			for _, setting := range r.settings {
				variable, _, _, _ := cutAssignment(setting.Text)
				defer b.save(variable)()
				b.assignment(setting)
			}
			b.world.Within(len(r.needs)*(8+len(stem)), func() {
				for _, need := range r.needs {
					needs = append(needs, strings.Replace(need, "%", stem, 1))
				}
			})
		}
		if len(needs) == 0 && !b.phony[name] && b.world.Built(name) {
			return
		}
		for _, need := range needs {
			b.target(need)
		}
		all := strings.Join(needs, " ")
		first, _ := firstWord(all)
		for variable, text := range map[string]string{"@": name, "@D": path.Dir(name), "@F": path.Base(name), "*": stem, "<": first, "^": all, "+": all, "?": all} {
			defer b.bind(variable, effect.Literal(text))()
		}
		for _, r := range rules {
			b.run(r.recipe)
		}
	})
}

// rulesFor returns a target's rules and, if those have no recipe, the pattern rules that match.
func (b build) rulesFor(name string) (rules []*rule, stem string) {
	rules = slices.Clip(b.rules[name])
	if slices.ContainsFunc(rules, func(r *rule) bool { return r.recipe != nil }) {
		return rules, effect.Hole
	}
	stem = effect.Hole
	for _, pattern := range b.patterns {
		if part, ok := match(pattern, name); ok && !b.done[pattern] {
			b.done[pattern] = true
			rules, stem = append(rules, b.rules[pattern]...), part
		}
	}
	if len(rules) == 0 {
		rules = b.rules[".DEFAULT"]
	}
	return rules, stem
}

// run gives each line of a recipe a shell of its own, or all one under .ONESHELL.
func (b build) run(recipe []effect.Value) {
	var commands []effect.Value
	for _, line := range recipe {
		recurses := strings.Contains(line.Text, "$(MAKE)") || strings.Contains(line.Text, "${MAKE}")
		line = b.expand(line)
		b.world.Within(16+len(line.Text), func() {
			for text := range strings.Lines(line.Text) {
				command := strings.TrimLeft(text, "@-+ \t")
				if !b.dryRun || recurses || strings.Contains(text[:len(text)-len(command)], "+") {
					commands = append(commands, line.WithText(command))
				}
			}
		})
	}
	if b.rules[".ONESHELL"] != nil {
		commands = []effect.Value{effect.Join(commands, "\n")}
	}
	for _, command := range commands {
		b.world.Run(command)
	}
}
