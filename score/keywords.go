package score

import (
	"hash/maphash"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/fold"
)

const (
	// reach is how far, in bytes, a match may extend on each side of its keyword.
	reach = 320
	// maxWindow bounds the text that a pattern sees at once, so that
	// backtracking does not grow with the input.
	maxWindow = 2048
	// maxWindows bounds the bytes of one text that patterns see in all. Ordinary
	// text of any size stays far below it.
	maxWindows = 1 << 20
)

// keyword is a text near which a pattern is tried. Written as "a + b|c", it
// counts only where b or c stands within reach of a.
type keyword struct {
	text, companions string
	pattern          *pattern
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
	for _, written := range keywords {
		text, companions, _ := strings.Cut(written, " + ")
		if len(text) < 2 {
			text, companions = written, ""
		}
		if text = fold.Text(text); len(text) >= 2 {
			key := pair(text)
			x.starts[key/8] |= 1 << (key % 8)
			x.byPair[key] = append(x.byPair[key], keyword{text, strings.ToLower(companions), p})
		}
	}
}

// scan is a text and, for each pattern, the windows around its keywords.
type scan struct {
	text    string
	windows map[*pattern][][2]int
	// cutShort is set if keywords stood so thickly that not all of them have a window.
	cutShort bool

	lower string
	size  int // of the windows
	seen  map[seenWindow]bool
}

type seenWindow struct {
	*pattern
	hash uint64
}

var windowSeed = maphash.MakeSeed()

func (x *keywordIndex) scanFolded(text string) scan {
	return x.find(scan{text: fold.Text(text), seen: seenIn(text)})
}

// scan gives every keyword a window, for a caller that needs all matches.
func (x *keywordIndex) scan(text string) scan { return x.find(scan{text: text}) }

// seenIn returns the set that spares a long text the windows which only repeat earlier ones.
func seenIn(text string) map[seenWindow]bool {
	if len(text) < 16*maxWindow {
		return nil
	}
	return map[seenWindow]bool{}
}

func (x *keywordIndex) find(s scan) scan {
	text := s.text
	for i := 0; i+1 < len(text) && !s.cutShort; i++ {
		key := pair(text[i:])
		if x.starts[key/8]&(1<<(key%8)) == 0 {
			continue
		}
		for _, k := range x.byPair[key] {
			if end := i + len(k.text); end <= len(text) && strings.EqualFold(text[i:end], k.text) {
				s.include(&k, max(0, i-reach), min(len(text), end+reach))
			}
		}
	}
	return s
}

func (s *scan) include(k *keyword, from, to int) {
	if k.companions != "" && !s.accompanied(k, from, to) {
		return
	}
	if s.windows == nil {
		s.windows = map[*pattern][][2]int{}
	}
	windows := s.windows[k.pattern]
	if n := len(windows) - 1; n >= 0 {
		last := &windows[n]
		if from <= last[1] && to-last[0] <= maxWindow {
			last[1] = max(last[1], to)
			return
		}
		if s.repeats(k.pattern, *last) {
			windows = windows[:n]
		}
	}
	s.windows[k.pattern] = append(windows, [2]int{from, to})
}

// repeats reports whether a finished window is the same as an earlier one. Any other counts towards the limit.
func (s *scan) repeats(p *pattern, window [2]int) bool {
	if s.seen == nil {
		return false
	}
	key := seenWindow{p, maphash.String(windowSeed, s.text[window[0]:window[1]])}
	if s.seen[key] {
		return true
	}
	s.seen[key] = true
	s.size += window[1] - window[0]
	s.cutShort = s.size > maxWindows
	return false
}

func (s *scan) accompanied(k *keyword, from, to int) bool {
	if s.lower == "" {
		s.lower = lowerASCII(s.text)
	}
	for companion := range strings.SplitSeq(k.companions, "|") {
		if strings.Contains(s.lower[from:to], companion) {
			return true
		}
	}
	return false
}

// lowerASCII keeps every byte in its place, as strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}
