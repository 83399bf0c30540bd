package rules

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/memo"
)

// Language says how to find what is notable in inline code, a query or another shell's script.
type Language struct {
	// Comment lists what starts a comment that ends with its line. In a query, a final _ is white space.
	Comment string `toml:"comment" json:"comment"`
	// Backticks is set where `...` runs a shell command.
	Backticks bool `toml:"backticks" json:"backticks,omitempty"`
	// BareCalls is set where a call needs no parentheses.
	BareCalls bool `toml:"bare_calls" json:"bare_calls,omitempty"`
	// Calls maps space-separated names, matched by their last parts, to an [Action].
	Calls map[string]string `toml:"calls" json:"calls"`
	// Options maps a call's named arguments, as NAME or NAME=VALUE in lower case, to tags.
	Options map[string]string `toml:"options" json:"options,omitempty"`
	// Extensions lists the endings of files that are in the language though no #! line says so.
	Extensions string `toml:"extensions" json:"extensions,omitempty"`

	// Plain marks a shell that is not parsed. It lists the commands, in lower case,
	// that mean there what they would in a POSIX shell, or are harmless.
	Plain string `toml:"plain" json:"plain,omitempty"`

	// In a query, Quotes open strings and NameQuotes identifiers.
	Quotes     string `toml:"quotes" json:"quotes,omitempty"`
	NameQuotes string `toml:"name_quotes" json:"name_quotes,omitempty"`
	// Backslashes is set where they escape in a query's strings.
	Backslashes bool `toml:"backslashes" json:"backslashes,omitempty"`
	// DollarQuotes is set for PostgreSQL's $$…$$, E'…' and the rows after COPY.
	DollarQuotes   bool `toml:"dollar_quotes" json:"dollar_quotes,omitempty"`
	NestedComments bool `toml:"nested_comments" json:"nested_comments,omitempty"`
}

func (l Language) over(base Language) Language {
	return Language{
		Comment:        cmp.Or(l.Comment, base.Comment),
		Backticks:      cmp.Or(l.Backticks, base.Backticks),
		BareCalls:      cmp.Or(l.BareCalls, base.BareCalls),
		Calls:          overlay(base.Calls, l.Calls),
		Options:        overlay(base.Options, l.Options),
		Extensions:     cmp.Or(l.Extensions, base.Extensions),
		Plain:          cmp.Or(l.Plain, base.Plain),
		Quotes:         cmp.Or(l.Quotes, base.Quotes),
		NameQuotes:     cmp.Or(l.NameQuotes, base.NameQuotes),
		Backslashes:    cmp.Or(l.Backslashes, base.Backslashes),
		DollarQuotes:   cmp.Or(l.DollarQuotes, base.DollarQuotes),
		NestedComments: cmp.Or(l.NestedComments, base.NestedComments),
	}
}

func (l Language) check() error { return errors.Join(checkActions(l.Calls), checkActions(l.Options)) }

// Calls returns the notable calls of a language by name.
func (s *Set) Calls(language string) map[string]Action {
	return memo.Get(&s.calls, language, func() map[string]Action { return actions(s.Languages.Get(language).Calls) })
}

// Options returns the notable named arguments of a language's calls.
func (s *Set) Options(language string) map[string]Action {
	return memo.Get(&s.calls, "options of "+language, func() map[string]Action {
		return actions(s.Languages.Get(language).Options)
	})
}

// LanguageOf returns the language that a file's ending stands for, or "".
func (s *Set) LanguageOf(file string) string {
	ending := strings.ToLower(path.Ext(file))
	for name, language := range s.Languages.All() {
		if slices.Contains(strings.Fields(language.Extensions), ending) {
			return name
		}
	}
	return ""
}
