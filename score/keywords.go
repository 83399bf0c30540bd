package score

import (
	"hash/maphash"
	"strings"
	"unicode"

	"github.com/oasis-rules/oasis/internal/base/fold"
)

const (
	// reach is how far, in bytes, a match may extend on each side of its keyword.
	reach = 320
	// maxWindow bounds the text that a pattern sees at once, so that
	// backtracking does not grow with the input.
	maxWindow = 2048
	// maxWindows bounds the bytes of one text that patterns see in all. Prose
	// reaches it only at several megabytes.
	maxWindows = 2 << 20
)

// keyword is a text near which a pattern is tried. Written as "a + b|c", it
// counts only where b or c stands within reach of a.
type keyword struct {
	text, companions string
	pattern          *pattern
	// next is the place, from 1, of another keyword in the same slot.
	next int32
}

// keywordIndex finds all patterns' keywords in one pass over a text, whatever their case.
type keywordIndex struct {
	// Each keyword sets a bit: a short one for its first two bytes, a longer one for its first four.
	short, long bits
	// slots has the place, from 1, of the last keyword with each hash of two first bytes.
	// It is built at every start, for which a map would be too slow.
	slots [1024]int32
	all   []keyword
}

func slot(s string) uint16 { return pair(s) * 40503 >> 6 }

type bits [1 << 16 / 8]byte

func (b *bits) set(i uint16) { b[i/8] |= 1 << (i % 8) }

func (b *bits) has(i uint16) bool { return b[i/8]&(1<<(i%8)) != 0 }

func quad(s string) uint16 { return pair(s)*40503 + pair(s[2:]) }

// mayStart reports whether a keyword may start a text of two bytes or more.
func (x *keywordIndex) mayStart(text string) bool {
	return x.short.has(pair(text)) || len(text) >= 4 && x.long.has(quad(text))
}

func pair(s string) uint16 { return uint16(s[0]|0x20)<<8 | uint16(s[1]|0x20) }

func (x *keywordIndex) add(p *pattern, keywords []string) {
	for _, written := range keywords {
		text, companions, _ := strings.Cut(written, " + ")
		if len(text) < 2 {
			text, companions = written, ""
		}
		if text = fold.Text(text); len(text) < 2 {
			continue
		}
		if len(text) >= 4 && !strings.ContainsFunc(text, isCasedBeyondASCII) {
			x.long.set(quad(text))
		} else {
			x.short.set(pair(text))
		}
		x.all = append(x.all, keyword{text, lowerASCII(companions), p, x.slots[slot(text)]})
		x.slots[slot(text)] = int32(len(x.all)) //nolint:gosec // a ruleset has far fewer
	}
}

// isCasedBeyondASCII reports whether the other case of a letter may differ from it in more than one bit.
func isCasedBeyondASCII(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r }

// scan is a text and, for each pattern, the windows around its keywords.
type scan struct {
	text    string
	windows map[*pattern][][2]int
	// work, unless nil, limits what patterns may see of a long text.
	work *work

	lower string
	// lonely has, for a keyword, how far the text from its last place on is known to hold no companion.
	lonely map[*keyword]int
}

// scanFolded is for a caller that needs one match, and that checks [scan.cutShort].
func (x *keywordIndex) scanFolded(text string) scan {
	s := scan{text: fold.Text(text)}
	if len(text) > 16*maxWindow {
		s.work = &work{seed: maphash.MakeSeed(), tried: map[triedWindow]bool{}}
	}
	return x.find(s)
}

// scan is for a caller that needs all matches.
func (x *keywordIndex) scan(text string) scan { return x.find(scan{text: text}) }

func (x *keywordIndex) find(s scan) scan {
	text := s.text
	for i := 0; i+1 < len(text); i++ {
		if !x.mayStart(text[i:]) {
			continue
		}
		for n := x.slots[slot(text[i:])]; n > 0; n = x.all[n-1].next {
			k := &x.all[n-1]
			if end := i + len(k.text); end <= len(text) && strings.EqualFold(text[i:end], k.text) {
				s.include(k, max(0, i-reach), min(len(text), end+reach))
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
	}
	s.windows[k.pattern] = append(windows, [2]int{from, to})
}

func (s *scan) accompanied(k *keyword, from, to int) bool {
	if s.lower == "" {
		s.lower, s.lonely = lowerASCII(s.text), map[*keyword]int{}
	}
	searched := s.lonely[k]
	if to <= searched {
		return false
	}
	// Where the keyword stands thickly, one look further ahead answers for many.
	limit := to
	if from < searched {
		limit = min(len(s.lower), to+4*maxWindow)
	}
	for companion := range strings.SplitSeq(k.companions, "|") {
		if at := strings.Index(s.lower[from:limit], companion); at >= 0 {
			limit = from + at + len(companion) - 1
		}
		if limit < to {
			return true
		}
	}
	s.lonely[k] = limit
	return false
}

// lowerASCII keeps every byte in its place, as strings.ToLower does not.
func lowerASCII(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= 'A' && r <= 'Z' }) {
		return text
	}
	lower := []byte(text)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

// work is what patterns have seen of one text.
type work struct {
	seed  maphash.Seed
	tried map[triedWindow]bool
	size  int
}

type triedWindow struct {
	*pattern
	hash uint64
}

// skips reports whether a pattern has seen the same window before, or the text has had its share of work.
func (s *scan) skips(p *pattern, window [2]int) bool {
	if s.work == nil {
		return false
	}
	key := triedWindow{p, maphash.String(s.work.seed, s.text[window[0]:window[1]])}
	if s.work.tried[key] || s.cutShort() {
		return true
	}
	s.work.tried[key] = true
	s.work.size += window[1] - window[0]
	return false
}

// cutShort reports whether keywords stood so thickly that patterns were not tried at all of them.
func (s *scan) cutShort() bool { return s.work != nil && s.work.size > maxWindows }
