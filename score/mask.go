package score

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/redact"
)

// Hidden stands in the place of a secret.
const Hidden = redact.Hidden

// tokenRule is the built-in rule that knows a secret by its form alone, without the words around it.
const tokenRule = "secret.literal"

// Mask hides the secrets in a text that belongs to no call.
func (s *Scorer) Mask(text string) string { return s.masker(s.Secrets()).Shown(text) }

func (s *Scorer) masker(secrets *Secrets) *redact.Masker {
	return &redact.Masker{Rules: s.set, Known: func(text string) [][2]int {
		ranges := s.secretRanges(text, func(*pattern) bool { return true })
		for _, m := range secrets.find(text) {
			ranges = append(ranges, [2]int{m.From, m.To})
		}
		return ranges
	}}
}

// secretRanges returns what the chosen secret rules match. If one of them fails, that is all of the text.
func (s *Scorer) secretRanges(text string, chosen func(*pattern) bool) (ranges [][2]int) {
	scanned := s.matcher.keywords.scan(text)
	for _, p := range s.matcher.secrets {
		if !chosen(p) {
			continue
		}
		done := 0
		err := p.each(scanned, func(from, to int) bool {
			if to > done {
				ranges = append(ranges, wholeSecret(text, from, to)...)
				done = ranges[len(ranges)-1][1]
			}
			return true
		})
		if err != nil {
			return [][2]int{{0, len(text)}}
		}
	}
	return ranges
}

// wholeSecret widens a match, which the pattern's window may have cut short.
func wholeSecret(text string, from, to int) [][2]int {
	if strings.HasPrefix(text[from:], "-----BEGIN") {
		return keyLines(text, from)
	}
	return [][2]int{{from, len(text) - len(strings.TrimLeft(text[to:], tokenCharacters))}}
}

const (
	alphanumerics    = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	tokenCharacters  = alphanumerics + "_-"
	base64Characters = alphanumerics + "+/="
)

// keyLines returns the lines of a PEM block's body. A short line counts only as the last: any other could be a command.
func keyLines(text string, begin int) (lines [][2]int) {
	_, rest, _ := strings.Cut(text[begin+len("-----BEGIN"):], "-----")
	for {
		rest = trimBreaks(rest)
		after := strings.TrimLeft(rest, base64Characters)
		size := len(rest) - len(after)
		isLast := strings.HasPrefix(trimBreaks(after), "-----END")
		isBody := size >= 16 || isLast
		if size == 0 || !isBody {
			break
		}
		lines = append(lines, [2]int{len(text) - len(rest), len(text) - len(after)})
		rest = after
	}
	if lines == nil {
		return [][2]int{{begin, len(text) - len(rest)}}
	}
	return lines
}

func trimBreaks(text string) string {
	for {
		shorter := strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(text, " \t\r\n"), `\r`), `\n`)
		if shorter == text {
			return text
		}
		text = shorter
	}
}

// HoldsToken reports whether text holds a secret that is recognised by its form alone, or by a rule of the user's.
func (s *Scorer) HoldsToken(text string) bool {
	scanned := s.matcher.keywords.scan(text)
	return slices.ContainsFunc(s.matcher.secrets, func(p *pattern) bool {
		if !s.findsTokens(p) {
			return false
		}
		_, found, _ := p.first(scanned) // a timeout also fails the scan for injection
		return found
	})
}

func (s *Scorer) findsTokens(p *pattern) bool {
	rule := s.set.Rule(p.rule)
	if rule == nil {
		return false // it is disabled
	}
	return rule.ID == tokenRule || !rule.Builtin
}

// addDisabledSecrets keeps masking what a disabled rule matches. Silencing an alarm must not put secrets on record.
func (m *matcher) addDisabledSecrets() {
	for i := range m.set.Disabled {
		if r := &m.set.Disabled[i]; r.Kind == rules.KindSecret {
			m.secrets = append(m.secrets, m.prepare(r.ID, &r.Match).pattern)
		}
	}
}
