package rules

import (
	"cmp"
)

// Language says how to find the notable calls in inline code.
type Language struct {
	Comment string `toml:"comment" json:"comment"`
	// Backticks is set where `...` runs a shell command.
	Backticks bool `toml:"backticks" json:"backticks,omitempty"`
	// BareCalls is set where a call needs no parentheses.
	BareCalls bool `toml:"bare_calls" json:"bare_calls,omitempty"`
	// Calls maps space-separated names, matched by their last parts, to an [Action].
	Calls map[string]string `toml:"calls" json:"calls"`
}

func (l Language) over(base Language) Language {
	l.Comment = cmp.Or(l.Comment, base.Comment)
	l.Backticks = l.Backticks || base.Backticks
	l.BareCalls = l.BareCalls || base.BareCalls
	l.Calls = overlay(base.Calls, l.Calls)
	return l
}

func (l Language) check() error { return checkActions(l.Calls) }

// Calls returns the notable calls of a language by name.
func (s *Set) Calls(language string) map[string]Action {
	return cached(&s.calls, language, func() map[string]Action { return actions(s.Languages.Get(language).Calls) })
}
