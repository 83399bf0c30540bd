package rules

import (
	"cmp"

	"github.com/oasis-rules/oasis/i18n"
)

// Mark is something that stays on a conversation once it has happened.
type Mark struct {
	// Score is the score at which the mark makes a call ask, or 0 if it never does by itself.
	Score Score     `toml:"score" json:"score,omitzero"`
	Text  i18n.Text `toml:"text" json:"text"`
}

func (m Mark) over(base Mark) Mark {
	return Mark{cmp.Or(m.Score, base.Score), cmp.Or(m.Text, base.Text)}
}

func (m Mark) check() error {
	if m.Score == 0 {
		return nil
	}
	return m.Score.check()
}
