package rules

import (
	"cmp"
	"errors"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
)

// How a finding weighs in a skill. Any other is ordinary there.
const (
	WeighsDanger   = "danger"
	WeighsReview   = "review"
	WeighsOrdinary = "ordinary"
)

// DocumentsOnly reports whether the rule weighs in a skill and scores no call.
func (r *Rule) DocumentsOnly() bool { return r.Score == 0 && r.Document != "" && !r.MasksOnly() }

func checkWeight(weight string) error {
	return checkAmong(weight, WeighsDanger, WeighsReview, WeighsOrdinary)
}

// checkAmong accepts one of the known values, or none.
func checkAmong(value string, known ...string) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	return i18n.Msg("ruleset.unknown_value", "value", value, "known", known)
}

// Scan is what oasis scan knows of skills. Each file adds to its lists.
type Scan struct {
	Cues      []Cue          `toml:"cue"`
	Languages []ScanLanguage `toml:"language"`
	Places    []Place        `toml:"place"`
	// Starters are the words with which a command begins where no markup sets it off.
	Starters []string `toml:"starters"`
	// Data names the files that are harmless unread, unless they turn out to be programs or archives.
	Data []string `toml:"data"`
	// Skip names the files that are no part of a skill.
	Skip []string `toml:"skip"`
}

// Cue is a circumstance of a finding in a skill. Of several cues with one name, any will do.
type Cue struct {
	Name   string    `toml:"name"`
	Scope  string    `toml:"scope"`
	Match  Selector  `toml:"match"`
	Unless *Selector `toml:"unless"`
	// Lowers is the most that any finding weighs where the cue holds.
	Lowers string `toml:"lowers"`
}

// Where a cue is looked for.
const (
	ScopeBefore   = "before"   // the words that lead up to the finding
	ScopeSentence = "sentence" // its sentence or statement
	ScopeLead     = "lead"     // that, with its heading and the words that introduce it
	ScopeNear     = "near"     // the lines around it
	ScopeFile     = "file"
	ScopeScripts  = "scripts" // all of the skill's scripts
	ScopeSummary  = "summary" // the skill's front matter
)

// ScanLanguage says which files and code blocks are in a language.
type ScanLanguage struct {
	// Names are its file endings, fence labels and interpreters.
	Names []string `toml:"names"`
	// Run is the command that takes such code as its last word. Without one, the code is only searched.
	Run []string `toml:"run"`
}

// Place is where a host finds skills or MCP server entries.
type Place struct {
	// Folder names these paths, for later places to start from as $NAME.
	Folder string `toml:"folder"`
	// Paths are globs, which may start with ~ or a $NAME: a folder's, or else a variable's.
	Paths []string `toml:"paths"`
	// Keys leads into the config files at Paths. Parts are joined by dots, and * is any key or item.
	Keys  []string `toml:"keys"`
	Holds string   `toml:"holds"`
}

// What a place holds.
const (
	HoldsSkills   = "skills"
	HoldsCommands = "commands" // each file is a skill by itself
	HoldsServers  = "servers"
)

func (s Scan) over(base Scan) Scan {
	return Scan{
		Cues:      slices.Concat(base.Cues, s.Cues),
		Languages: slices.Concat(base.Languages, s.Languages),
		Places:    slices.Concat(base.Places, s.Places),
		Starters:  slices.Concat(base.Starters, s.Starters),
		Data:      slices.Concat(base.Data, s.Data),
		Skip:      slices.Concat(base.Skip, s.Skip),
	}
}

// check returns the first fault and the key at fault.
func (s *Scan) check() (string, error) {
	for i := range s.Cues {
		if err := s.Cues[i].check(); err != nil {
			return cmp.Or(s.Cues[i].Name, "[[scan.cue]]"), err
		}
	}
	for _, place := range s.Places {
		if err := checkAmong(place.Holds, HoldsSkills, HoldsCommands, HoldsServers); err != nil {
			return "[[scan.place]]", err
		}
	}
	return "scan", checkGlobs(s.Data, s.Skip)
}

func (c *Cue) check() error {
	scopes := []string{ScopeBefore, ScopeSentence, ScopeLead, ScopeNear, ScopeFile, ScopeScripts, ScopeSummary}
	return errors.Join(checkAmong(c.Scope, scopes...), checkWeight(c.Lowers), c.Match.check(), c.Unless.check())
}

// WithRules returns a set with the same tables and other rules.
func (s *Set) WithRules(list []Rule) *Set {
	tables := s.Tables
	tables.Rules = list
	return newSet(tables, s.hash)
}
