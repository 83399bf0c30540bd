package score

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/redact"
	"github.com/oasis-rules/oasis/score/internal/tools"
)

// maxShown bounds the text that is masked for a prompt, far above what one shows.
const maxShown = 64 << 10

func (r *Result) syntax() *rules.ToolSyntax { return r.scorer.set.Tool(r.Tool) }

// masker returns what masks the call's texts, which knows its secrets by their place in it.
func (r *Result) masker() *redact.Masker {
	if r.masks != nil {
		return r.masks
	}
	r.masks = r.scorer.masker(cmp.Or(r.secrets, r.scorer.Secrets()))
	r.masks.Learn(r.trace)
	if !isOneText(r.Params, r.syntax().Main) {
		for _, secret := range tools.Secrets(r.syntax(), r.Params, r.isSecretName) {
			r.masks.LearnSecret(secret)
		}
	}
	left := maxShown
	for _, text := range tools.Texts(r.Params) {
		if len(text) <= left {
			left -= len(text)
			r.masks.LearnText(text)
		}
	}
	return r.masks
}

// isOneText is true of most calls: only a command or a path.
func isOneText(params map[string]any, main string) bool {
	_, isText := params[main].(string)
	return isText && len(params) == 1
}

func (r *Result) isSecretName(name string) bool { return redact.IsSecretName(r.scorer.set, name) }

// Mask returns a text that comes from the call as it may be stored: without
// secrets, and without words that look generated. Of a very long one it keeps the start and the end.
func (r *Result) Mask(text string) string { return r.masker().Stored(clip(text, "")) }

// Show is Mask for a prompt, which hides only what is known to be secret.
func (r *Result) Show(text string) string { return r.masker().Shown(clip(text, "")) }

// clip shortens a very long text to its start, its end and the part around near.
// It cuts between words where it can, since half a secret is not recognised.
func clip(text, near string) string {
	if len(text) <= maxShown {
		return text
	}
	const part = maxShown / 4
	at := min(max(strings.Index(text, near)-part/2, part), len(text)-2*part)
	start, middle, end := text[:part], text[at:at+part], text[len(text)-part:]
	pieces := []string{withoutLastWord(start), withoutLastWord(withoutFirstWord(middle)), withoutFirstWord(end)}
	return strings.ToValidUTF8(strings.Join(pieces, " … "), "")
}

// maxCutWord is the longest word that clip drops, and not splits.
const maxCutWord = 512

func withoutFirstWord(text string) string {
	return text[strings.IndexAny(text[:maxCutWord], " \n")+1:]
}

func withoutLastWord(text string) string {
	if i := strings.LastIndexAny(text, " \n"); i >= len(text)-maxCutWord {
		return text[:i]
	}
	return text
}

// masking returns the rules by which the call's parameters are masked.
func (r *Result) masking(mask func(string) string) tools.Masking {
	return tools.Masking{Text: mask, IsDestination: r.masker().IsDestination, IsSecretName: r.isSecretName}
}

// Subject returns the call's arguments as a person needs to see them, with secrets masked.
func (r *Result) Subject() string {
	return clip(tools.Describe(r.syntax(), tools.Mask(r.syntax(), r.Params, r.masking(r.Show))), "")
}

// Shown returns a finding with its secrets masked.
func (r *Result) Shown(f Finding) Finding {
	shown := Finding{Rule: f.Rule, Match: r.Show(f.Match), Span: r.masker().Shown(clip(f.Span, f.Match))}
	if f.Rule.Kind == rules.KindSecret {
		shown.Match = Hidden // it may be known as a secret only by what stood around it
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
	stored.Params, stored.Whole = tools.Redact(r.syntax(), r.Params, r.masking(r.Mask))
	stored.Subject = tools.Describe(r.syntax(), stored.Params)
	for _, f := range r.Findings {
		match := ""
		if !quotesContent(f.Rule) {
			match = r.Mask(f.Match)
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
