package rules

import (
	"slices"

	"github.com/oasis-rules/oasis/i18n"
)

// Theme is a heading under which OASIS.md lists rules.
type Theme struct {
	Text i18n.Text `toml:"text" json:"text"`
	// Rules names the rules by id; * is a wildcard.
	Rules []string `toml:"rules" json:"rules"`
}

// ThemeOf returns the index of a rule's theme, or the number of themes if it has none.
func (s *Set) ThemeOf(r *Rule) int {
	for i, theme := range s.Themes {
		if slices.ContainsFunc(theme.Rules, func(id string) bool { return MatchWildcard(id, r.ID) }) {
			return i
		}
	}
	return len(s.Themes)
}
