package rules

import (
	"cmp"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
)

// TagKind says what reads a tag.
type TagKind string

// The kinds of tag.
const (
	TagFact   TagKind = "fact"   // true of a path, host, variable or conversation
	TagRisk   TagKind = "risk"   // a danger that a table states and a rule scores
	TagSwitch TagKind = "switch" // changes how a command line is read
	TagTrait  TagKind = "trait"  // of a tool; the policy reads it
)

// TagKinds lists the kinds.
var TagKinds = []TagKind{TagFact, TagRisk, TagSwitch, TagTrait}

// Tag declares a label that effects carry.
type Tag struct {
	Kind TagKind   `toml:"kind" json:"kind"`
	Text i18n.Text `toml:"text" json:"text"`
}

func (t Tag) over(base Tag) Tag { return Tag{cmp.Or(t.Kind, base.Kind), cmp.Or(t.Text, base.Text)} }

func (t Tag) check() error {
	if !slices.Contains(TagKinds, t.Kind) {
		return i18n.Msg("ruleset.unknown_value", "value", t.Kind, "known", TagKinds)
	}
	return nil
}
