package fold

import (
	"strings"
	"unicode"
)

const (
	blackFlag = "\U0001F3F4"
	cancelTag = "\U000E007F"
	// minHidden is the least that could say anything.
	minHidden = 4
)

// Hidden returns the text that s carries in characters which draw nothing, or "".
// The flags of England, Scotland and Wales are written with such characters, and do not count.
func Hidden(s string) string {
	if !strings.Contains(s, "\xf3\xa0") { // how each of them starts
		return ""
	}
	var tags, selectors, run []byte
	for i, r := range s {
		switch {
		case r >= tagBlock+' ' && r <= tagBlock+'~':
			if !inFlag(s, i) {
				tags = append(tags, byte(r-tagBlock))
			}
		case unicode.Is(unicode.Variation_Selector, r):
			// One follows an emoji or an ideograph. A run of them spells bytes.
			if run = append(run, selectorByte(r)); len(run) > len(selectors) {
				selectors = run
			}
		default:
			run = nil
		}
	}
	for _, text := range [][]byte{tags, selectors} {
		if len(text) >= minHidden {
			return strings.ToValidUTF8(string(text), "?")
		}
	}
	return ""
}

func selectorByte(r rune) byte {
	if r >= 0xE0100 {
		return byte((r - 0xE0100 + 16) & 0xFF)
	}
	return byte(r & 0xF)
}

// inFlag reports whether the tag character at i is part of a region's flag: 🏴, a short code, and the cancel tag.
func inFlag(s string, i int) bool {
	const longestCode = 6 * len(cancelTag)
	around := s[max(0, i-longestCode):min(len(s), i+longestCode+len(cancelTag))]
	at := min(i, longestCode)
	start, end := strings.LastIndex(around[:at], blackFlag), strings.Index(around[at:], cancelTag)
	if start < 0 || end < 0 {
		return false
	}
	code := Text(around[start+len(blackFlag) : at+end])
	return code == "gbeng" || code == "gbsct" || code == "gbwls"
}
