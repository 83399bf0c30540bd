package render

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
)

// MaxShort is the most characters in the short form.
const MaxShort = 3000

// Short returns the form of at most [MaxShort] characters. Every score has a
// row, with as many rules as fit, grouped by theme.
func Short(set *rules.Set, o Options) string {
	p := newPage(set, o)
	p.setFirstTools(set)
	// The built-in lists, whose first entries are the best known: a user's could use up the room.
	p.Domains = codeList(tagged(rules.Builtin().Domains, 3, riskyDomains...))
	p.Files = codeList(tagged(rules.Builtin().Paths, 1, effect.Secret))
	room := MaxShort - utf8.RuneCountInString(p.execute("short"))
	chosen, items := map[rules.Score][]*rules.Rule{}, map[*rules.Rule]string{}
	for _, r := range byImportance(set) {
		startsRow := chosen[r.Score] == nil
		item := Literal(Shorten(r.Text.In(o.Lang), 120))
		isGravest := r.Headline && r.Score >= rules.Blocked
		needsExample := startsRow || !r.Builtin || isGravest
		if shown := example(r); shown != "" && needsExample {
			item += " (" + shown + ")"
		}
		size := utf8.RuneCountInString(item + "; ")
		if startsRow {
			size += len("- **** " + r.Score.String())
		}
		if size <= room {
			chosen[r.Score], items[r], room = append(chosen[r.Score], r), item, room-size
		}
	}
	for _, score := range slices.Backward(slices.Sorted(maps.Keys(chosen))) {
		slices.SortStableFunc(chosen[score], func(a, b *rules.Rule) int { return set.ThemeOf(a) - set.ThemeOf(b) })
		var texts []string
		for _, r := range chosen[score] {
			texts = append(texts, items[r])
		}
		p.Rows = append(p.Rows, row{Score: score, Text: strings.Join(texts, "; ")})
	}
	return p.execute("short")
}

// byImportance returns one rule for each score, then the user's own rules, the
// headline ones, and the others in turns by score, so that no row uses up the room.
func byImportance(set *rules.Set) []*rules.Rule {
	var own, headline, others []*rules.Rule
	turn, seen := map[*rules.Rule]int{}, map[rules.Score]int{}
	for _, r := range listed(set) {
		switch {
		case !r.Builtin:
			own = append(own, r)
		case r.Headline:
			headline = append(headline, r)
		case r.Kind == "":
			others, turn[r] = append(others, r), seen[r.Score]
			seen[r.Score]++
		}
	}
	slices.SortStableFunc(others, func(a, b *rules.Rule) int { return turn[a] - turn[b] })
	var leaders []*rules.Rule
	for _, r := range slices.Concat(headline, own, others) {
		if !slices.ContainsFunc(leaders, func(leader *rules.Rule) bool { return leader.Score == r.Score }) {
			leaders = append(leaders, r)
		}
	}
	leads := func(r *rules.Rule) bool { return slices.Contains(leaders, r) }
	return append(leaders, slices.DeleteFunc(slices.Concat(own, headline, others), leads)...)
}
