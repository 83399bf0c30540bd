package lint

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/scan"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
)

// skillRules checks the cues that rules name, and runs the examples of the rules that are only for skills.
func (l *linter) skillRules(set *rules.Set, builtin bool) {
	var cues []string
	for _, cue := range set.Scan.Cues {
		cues = append(cues, cue.Name)
	}
	scanner := scan.New(set, nil)
	for i := range set.Rules {
		r := &set.Rules[i]
		if r.Builtin != builtin {
			continue
		}
		for _, entry := range slices.Concat(r.Context, r.DangerIf) {
			for name := range strings.SplitSeq(strings.TrimPrefix(entry, "!"), "|") {
				if !slices.Contains(cues, name) {
					l.misspelt(r.File, r.ID, i18n.Msg("scan.unknown_cue", "name", name), name, cues)
				}
			}
		}
		if r.DocumentsOnly() {
			l.skillExamples(scanner, r)
		}
	}
}

func (l *linter) skillExamples(scanner *scan.Scanner, r *rules.Rule) {
	if len(r.Hits) == 0 {
		l.warn(r.File, r.ID, "lint.no_examples")
	}
	for n, example := range slices.Concat(r.Hits, r.Misses) {
		switch found, err := scanner.Finds(r.ID, example); {
		case err != nil:
			l.problems = append(l.problems, Problem{File: r.File, Key: r.ID, Message: err})
		case n < len(r.Hits) && !found:
			l.fail(r.File, r.ID, "lint.hit", "example", render.Escape(example))
		case n >= len(r.Hits) && found:
			l.fail(r.File, r.ID, "lint.miss", "example", render.Escape(example))
		}
	}
}
