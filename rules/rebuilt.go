package rules

import (
	"path"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
)

// Rebuilt says when a file or folder of some name is one that a build regenerates, so that
// undo need not save it. One of its signs is enough. Signs may hold wildcards.
type Rebuilt struct {
	Always bool     `toml:"always" json:"always,omitzero"`  // the name alone tells
	Beside []string `toml:"beside" json:"beside,omitempty"` // a file in the same folder tells
	Holds  []string `toml:"holds" json:"holds,omitempty"`   // a file inside it tells
	// IgnoredBeside is like Beside, but counts only if the .gitignore there names the folder too.
	IgnoredBeside []string `toml:"ignored_beside" json:"ignored_beside,omitempty"`
	// Never has it saved, whatever an earlier file says.
	Never bool `toml:"never" json:"never,omitzero"`
}

func (r Rebuilt) over(base Rebuilt) Rebuilt {
	return Rebuilt{
		Always: r.Always || base.Always, Never: r.Never || base.Never,
		Beside: slices.Concat(base.Beside, r.Beside), Holds: slices.Concat(base.Holds, r.Holds),
		IgnoredBeside: slices.Concat(base.IgnoredBeside, r.IgnoredBeside),
	}
}

func (r Rebuilt) check() error {
	for _, sign := range slices.Concat(r.Beside, r.Holds, r.IgnoredBeside) {
		if _, err := path.Match(sign, ""); err != nil || sign != path.Base(sign) {
			return i18n.Msg("undo.bad_sign", "value", sign)
		}
	}
	return nil
}

// RebuiltAs returns the row for a file or folder's name, or else the one for its ending, as in "*.pyc".
func (s *Set) RebuiltAs(name string) Rebuilt {
	if ending := path.Ext(name); ending != "" && !s.Rebuilt.Has(name) {
		name = "*" + ending
	}
	return s.Rebuilt.Get(name)
}
