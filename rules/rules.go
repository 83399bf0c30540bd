// Package rules holds the ruleset: the built-in TOML files, a user's additions
// in rules.d, and the look-ups that scoring makes in them.
package rules

import (
	"strconv"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/effect"
)

// FormatVersion is the version of the rule file format. A file may omit it.
const FormatVersion = 1

// Score is a risk from 0 to 1.
type Score float64

// The scores at which treatment changes.
const (
	Notable Score = 0.3
	Risky   Score = 0.5
	Blocked Score = 1
)

// Level returns low, medium, high or blocked.
func (s Score) Level() string {
	switch {
	case s >= Blocked:
		return "blocked"
	case s > 0.6:
		return "high"
	case s >= Notable:
		return "medium"
	}
	return "low"
}

// String returns the score with at least one decimal.
func (s Score) String() string {
	text := strconv.FormatFloat(float64(s), 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// Rule scores the effects that its selectors pick.
type Rule struct {
	ID     string    `toml:"id" json:"id"`
	Score  Score     `toml:"score" json:"score"`
	Text   i18n.Text `toml:"text" json:"text"`
	Advice i18n.Text `toml:"advice" json:"advice"`

	Match  Selector  `toml:"match" json:"match"`
	From   *Selector `toml:"from" json:"from,omitempty"`     // an effect whose data reaches the matched one
	Unless *Selector `toml:"unless" json:"unless,omitempty"` // tested on the matched effect only

	// Covers names the more general rules that this one makes redundant.
	Covers []string `toml:"covers" json:"covers,omitempty"`
	// Kind is KindInjection, KindSecret or empty.
	Kind string `toml:"kind" json:"kind,omitempty"`
	// Headline puts the rule in the short form of OASIS.md.
	Headline bool `toml:"headline" json:"headline,omitempty"`

	Hits   []string `toml:"hits" json:"hits,omitempty"`
	Misses []string `toml:"misses" json:"misses,omitempty"`

	File    string `toml:"-" json:"-"`
	Builtin bool   `toml:"-" json:"-"`
}

// MasksOnly reports whether the rule hides a secret without scoring it.
func (r *Rule) MasksOnly() bool { return r.Kind == KindSecret && r.Score == 0 }

// Kinds of rule that matter beyond their score.
const (
	KindInjection = "injection" // content that matches marks a conversation
	KindSecret    = "secret"    // what the pattern matches is masked wherever it is shown
)

// Override rescores or disables a rule that an earlier file defined.
type Override struct {
	Score    *Score `toml:"score"`
	Disabled bool   `toml:"disabled"`
}

// Selector picks effects. Every field that is set must hold; within a list any
// entry will do, except that all Tags are needed ("a|b" accepts either, and
// "!a" asks for its absence).
type Selector struct {
	Verb    []effect.Verb `toml:"verb" json:"verb,omitempty"`
	Program []string      `toml:"program" json:"program,omitempty"`
	Target  []string      `toml:"target" json:"target,omitempty"`
	Tags    []string      `toml:"tags" json:"tags,omitempty"`
	// Pattern is a regexp2 pattern, tried on the target near each of Keywords.
	Pattern  string   `toml:"pattern" json:"pattern,omitempty"`
	Keywords []string `toml:"keywords" json:"keywords,omitempty"`
}

// List gives tags to the paths, domains or variable names that match it.
type List struct {
	Tags   effect.Tags `toml:"tags" json:"tags"`
	Match  []string    `toml:"match" json:"match"`
	Except []string    `toml:"except" json:"except,omitempty"`
}

// Program says what a program's arguments mean. Flags and Words map
// space-separated spellings to an [Action].
type Program struct {
	Operands string            `toml:"operands" json:"operands,omitempty"`
	Flags    map[string]string `toml:"flags" json:"flags,omitempty"`
	Words    map[string]string `toml:"words" json:"words,omitempty"`
	Tags     effect.Tags       `toml:"tags" json:"tags,omitempty"`
	// Bare is the action when the program has no operands.
	Bare string `toml:"bare" json:"bare,omitempty"`
	// Stdin is the role of standard input when no argument has that role.
	Stdin Role `toml:"stdin" json:"stdin,omitempty"`
	// Prints is the program's output, where that is predictable; ? is unknown text.
	Prints string `toml:"prints" json:"prints,omitempty"`
	// Scripts names the package.json scripts that it runs; ? is the first operand.
	Scripts string `toml:"scripts" json:"scripts,omitempty"`
	// Language names the language that the code roles are in.
	Language string `toml:"language" json:"language,omitempty"`
	// Grammar names the Go function that reads an irregular command line.
	Grammar string `toml:"grammar" json:"grammar,omitempty"`
}

// Class is how a tool is treated before any rule applies.
type Class string

// The tool classes.
const (
	ClassRead    Class = "read"
	ClassExecute Class = "execute"
	ClassOther   Class = "other"
)

// Tool says what a tool's parameters mean.
type Tool struct {
	Class Class `toml:"class" json:"class"`
	// Same names the tool that this is another host's name for.
	Same string `toml:"same" json:"same,omitempty"`
	// Main is the parameter that a bare argument of `oasis check` fills.
	Main string `toml:"main" json:"main,omitempty"`
	// Params maps space-separated parameter names to an [Action].
	Params map[string]string `toml:"params" json:"params,omitempty"`
	// Cosmetic lists the parameters that do not change what a call does.
	Cosmetic []string `toml:"cosmetic" json:"cosmetic,omitempty"`
	// Actions maps values of the "action" parameter, or "none", to a class, tags or both.
	Actions map[string]string `toml:"actions" json:"actions,omitempty"`
	// Words maps words in an unknown tool's name to the role of its paths.
	Words    map[string]string `toml:"words" json:"words,omitempty"`
	Tags     effect.Tags       `toml:"tags" json:"tags,omitempty"`
	Language string            `toml:"language" json:"language,omitempty"`
}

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

// File is the content of one rule file. The keys of Programs and Tools are
// comma-separated names.
type File struct {
	Version   int                 `toml:"version"`
	Rules     []Rule              `toml:"rule"`
	Overrides map[string]Override `toml:"override"`
	Paths     map[string]List     `toml:"paths"`
	Domains   map[string]List     `toml:"domains"`
	Variables map[string]List     `toml:"variables"`
	Programs  map[string]Program  `toml:"program"`
	Tools     map[string]Tool     `toml:"tool"`
	Languages map[string]Language `toml:"language"`
	Profiles  map[string]Profile  `toml:"profile"`
	Assume    map[string]string   `toml:"assume"`
}
