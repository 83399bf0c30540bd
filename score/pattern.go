package score

import (
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/fold"
)

const (
	// reach is how far, in bytes, a match may extend on each side of its keyword.
	reach = 320
	// maxWindow bounds the text that a pattern sees at once, so that
	// backtracking does not grow with the input.
	maxWindow      = 2048
	patternTimeout = time.Second
)

// pattern is compiled when one of its keywords is first seen.
type pattern struct {
	rule    string
	compile func() (*regexp2.Regexp, error)
}

func newPattern(rule, source string) *pattern {
	return &pattern{rule, sync.OnceValues(func() (*regexp2.Regexp, error) {
		re, err := regexp2.Compile(source, regexp2.Multiline)
		if err == nil {
			re.MatchTimeout = patternTimeout
		}
		return re, err
	})}
}

type keyword struct {
	text    string
	pattern *pattern
}

// keywordIndex finds all patterns' keywords in one pass over a text, whatever their case.
type keywordIndex struct {
	starts [1 << 16 / 8]byte // a bit for each first two bytes
	byPair map[uint16][]keyword
}

func pair(s string) uint16 { return uint16(s[0]|0x20)<<8 | uint16(s[1]|0x20) }

func (x *keywordIndex) add(p *pattern, keywords []string) {
	if x.byPair == nil {
		x.byPair = map[uint16][]keyword{}
	}
	for _, text := range keywords {
		text = fold.Text(text)
		if len(text) >= 2 {
			key := pair(text)
			x.starts[key/8] |= 1 << (key % 8)
			x.byPair[key] = append(x.byPair[key], keyword{text, p})
		}
	}
}

// scan is a text and, for each pattern, the windows around its keywords.
type scan struct {
	text    string
	windows map[*pattern][][2]int
}

func (x *keywordIndex) scanFolded(text string) scan { return x.scan(fold.Text(text)) }

func (x *keywordIndex) scan(text string) scan {
	s := scan{text: text}
	for i := 0; i+1 < len(text); i++ {
		key := pair(text[i:])
		if x.starts[key/8]&(1<<(key%8)) == 0 {
			continue
		}
		for _, k := range x.byPair[key] {
			if end := i + len(k.text); end <= len(text) && strings.EqualFold(text[i:end], k.text) {
				s.include(k.pattern, max(0, i-reach), min(len(text), end+reach))
			}
		}
	}
	return s
}

func (s *scan) include(p *pattern, from, to int) {
	if s.windows == nil {
		s.windows = map[*pattern][][2]int{}
	}
	windows := s.windows[p]
	if n := len(windows) - 1; n >= 0 && from <= windows[n][1] && to-windows[n][0] <= maxWindow {
		windows[n][1] = max(windows[n][1], to)
		return
	}
	s.windows[p] = append(windows, [2]int{from, to})
}

// each calls found with the byte range of each match, or of its group named
// "match", until found returns false.
func (p *pattern) each(s scan, found func(from, to int) bool) error {
	for _, window := range s.windows[p] {
		re, err := p.compile()
		if err != nil {
			return i18n.Msg("ruleset.at_key", "key", p.rule, "cause", err)
		}
		// A little context keeps ^ and \b from matching at the window's edge.
		context, from := max(0, window[0]-8), window[0]
		for from < window[1] && !utf8.RuneStart(s.text[from]) {
			from++
		}
		m, err := re.FindStringMatchStartingAt(s.text[context:window[1]], from-context)
		for ; m != nil && err == nil; m, err = re.FindNextMatch(m) {
			at, size := m.ByteRange()
			if group := m.GroupByName("match"); group != nil && len(group.Captures) > 0 {
				at, size = group.ByteRange()
			}
			if !found(context+at, context+at+size) {
				return nil
			}
		}
		if err != nil {
			return i18n.Msg("fault.pattern_timeout", "rule", p.rule) // err may quote the text
		}
	}
	return nil
}

func (p *pattern) first(s scan) (wording string, found bool, err error) {
	err = p.each(s, func(from, to int) bool {
		wording, found = strings.TrimSpace(s.text[from:to]), true
		return false
	})
	return wording, found, err
}
