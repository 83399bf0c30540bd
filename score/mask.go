package score

import (
	"slices"
	"strings"
)

// Mask hides the literal secrets in text, keeping their first characters.
func (s *Scorer) Mask(text string) string {
	scanned := s.matcher.keywords.scan(text)
	var secrets [][2]int
	for _, p := range s.matcher.secrets {
		if err := p.each(scanned, func(from, to int) bool {
			// A window may end inside a long secret.
			for to < len(text) && isTokenByte(text[to]) {
				to++
			}
			secrets = append(secrets, [2]int{from, to})
			return true
		}); err != nil {
			return Hidden
		}
	}
	slices.SortFunc(secrets, func(a, b [2]int) int { return a[0] - b[0] })
	var masked strings.Builder
	done := 0
	for _, secret := range secrets {
		if from := secret[0]; from >= done {
			if secret[1]-from >= 20 {
				from += 4
			}
			masked.WriteString(text[done:from] + hide(text[from:secret[1]]))
			done = secret[1]
		} else if secret[1] > done {
			masked.WriteString(hideRest(text[done:secret[1]]))
			done = secret[1]
		}
	}
	return masked.String() + text[done:]
}

// wordEnd returns where a shell would start another word or command.
func wordEnd(text string) int {
	if i := strings.IndexAny(text, " \t\r\n;&|<>()`$"); i >= 0 {
		return i
	}
	return len(text)
}

// hide masks a secret's first word. What follows could be a command that only
// poses as part of a secret, and must stay in sight of whoever approves it.
func hide(secret string) string {
	return Hidden + hideRest(secret[wordEnd(secret):])
}

// hideRest masks only the long runs that the body of a key consists of.
func hideRest(text string) string {
	var shown strings.Builder
	for text != "" {
		end := wordEnd(text)
		if word := text[:end]; end >= 24 && !strings.ContainsAny(word, `.~"'`) {
			shown.WriteString(Hidden)
		} else {
			shown.WriteString(word)
		}
		shown.WriteString(text[end:min(end+1, len(text))])
		text = text[min(end+1, len(text)):]
	}
	return shown.String()
}

// HoldsToken reports whether text holds a secret that is recognised by its form alone.
func (s *Scorer) HoldsToken(text string) bool {
	scanned := s.matcher.keywords.scan(text)
	return slices.ContainsFunc(s.matcher.secrets, func(p *pattern) bool {
		if p.rule != "secret.literal" {
			return false
		}
		_, found, _ := p.first(scanned) // a timeout also fails the scan for injection
		return found
	})
}

// Hidden stands in the place of a secret.
const Hidden = "****"

func isTokenByte(b byte) bool {
	return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' || b == '_' || b == '-'
}
