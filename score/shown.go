package score

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/tools"
)

// maxShown bounds the text that is masked for a prompt, far above what one shows.
const maxShown = 64 << 10

func (r *Result) syntax() *rules.ToolSyntax { return r.scorer.set.Tool(r.Tool) }

// Mask hides the secrets in a text that comes from the call. Of a very long one it keeps the start and the end.
func (r *Result) Mask(text string) string { return r.maskNear(text, "") }

// maskNear is Mask that also keeps the part around near.
func (r *Result) maskNear(text, near string) string {
	if part := maxShown / 4; len(text) > maxShown {
		at := min(max(strings.Index(text, near)-part/2, part), len(text)-2*part)
		text = strings.ToValidUTF8(text[:part]+" … "+text[at:at+part]+" … "+text[len(text)-part:], "")
	}
	return r.scorer.Mask(text)
}

// Subject returns the call's arguments as a person needs to see them, with secrets masked.
func (r *Result) Subject() string { return r.Mask(tools.Describe(r.syntax(), r.Params)) }

// Shown returns a finding with its secrets masked.
func (r *Result) Shown(f Finding) Finding {
	shown := Finding{Rule: f.Rule, Match: r.Mask(f.Match), Span: r.maskNear(f.Span, f.Match)}
	if f.Rule.Kind == rules.KindSecret && shown.Match == f.Match {
		shown.Match = Hidden // known as a secret only by what stood around it
	}
	return shown
}

// MayStore reports whether a name or link from the call holds nothing that a record must leave out.
func (r *Result) MayStore(text string) bool { return len(text) <= 300 && r.Mask(text) == text }

// Redacted is a call as it may be stored: with no secret, and no content of a file or message.
type Redacted struct {
	Params  map[string]any
	Subject string
	// Matches has the match of each finding, or "" where that may be content.
	Matches []string
	// Whole reports that the parameters lost nothing.
	Whole bool
}

// Redacted returns the form in which the call may be stored.
func (r *Result) Redacted() Redacted {
	var stored Redacted
	stored.Params, stored.Whole = tools.Redact(r.syntax(), r.Params, r.Mask)
	stored.Subject = tools.Describe(r.syntax(), stored.Params)
	for _, f := range r.Findings {
		match := ""
		if !quotesContent(f.Rule) {
			match = r.Shown(f).Match
		}
		stored.Matches = append(stored.Matches, match)
	}
	return stored
}

// quotesContent reports whether a rule's match may be a piece of a file, a heredoc or a message.
func quotesContent(rule *rules.Rule) bool {
	if rule.Match.Pattern != "" {
		return true
	}
	if rule.From != nil {
		return rule.From.Pattern != ""
	}
	return len(rule.Match.Verb) == 0 || slices.ContainsFunc(rule.Match.Verb, func(verb effect.Verb) bool {
		return verb == effect.Opaque || verb == effect.Eval || verb == effect.Text
	})
}
