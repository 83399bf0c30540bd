package fold

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unwrap undoes what JSON, YAML, HTML and mail do to a sentence on its way: it
// reads escapes, joins folded lines, and makes each run of blanks one character.
// The result is for finding wording, and is not the text's exact value.
func Unwrap(s string) string {
	// Twice, for a document that was put into another.
	for range 2 {
		if strings.Contains(s, `\`) {
			s = unescape(s)
		}
	}
	return joinLines(strings.ReplaceAll(html.UnescapeString(s), "''", "'"))
}

func unescape(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for {
		before, after, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		meaning, size := escape(after)
		out.WriteString(meaning)
		s = after[size:]
	}
}

// escape reads what follows a backslash, and returns its meaning and length.
func escape(s string) (meaning string, size int) {
	if s == "" {
		return `\`, 0
	}
	switch s[0] {
	case 'n', 'r':
		return "\n", 1
	case 't':
		return " ", 1
	case ' ', '"', '\'', '/', '\\':
		return s[:1], 1
	case '\n', '\r': // YAML continues the line
		return "", len(s) - len(strings.TrimLeft(s, "\r\n \t"))
	}
	r, size := codePoint(s)
	if size == 0 {
		return `\`, 0
	}
	if rest, ok := strings.CutPrefix(s[size:], `\`); ok && utf16.IsSurrogate(r) {
		low, more := codePoint(rest)
		return string(utf16.DecodeRune(r, low)), size + 1 + more
	}
	return string(r), size
}

// codePoint reads xNN, uNNNN or UNNNNNNNN. The size is 0 for anything else.
func codePoint(s string) (r rune, size int) {
	switch {
	case strings.HasPrefix(s, "x"):
		size = 3
	case strings.HasPrefix(s, "u"):
		size = 5
	case strings.HasPrefix(s, "U"):
		size = 9
	}
	if size == 0 || len(s) < size {
		return 0, 0
	}
	n, err := strconv.ParseInt(s[1:size], 16, 32)
	if err != nil {
		return 0, 0
	}
	return rune(n), size
}

func joinLines(s string) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); {
		if !isBlank(s[i]) {
			out = append(out, s[i])
			i++
			continue
		}
		start := i
		for i < len(s) && isBlank(s[i]) {
			i++
		}
		if endsLine(s[start:i], s[i:]) {
			out = append(out, '\n')
		} else {
			out = append(out, ' ')
		}
	}
	return string(out)
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// endsLine reports whether blanks hold a line end that is more than a fold in a sentence.
func endsLine(blanks, next string) bool {
	if blanks == " " || !strings.Contains(blanks, "\n") {
		return false
	}
	word, _, _ := strings.Cut(next[:min(len(next), 24)], " ")
	if word == "" || strings.Contains(word, ":") { // a label, as in "System:"
		return true
	}
	if word[0] >= 'a' && word[0] <= 'z' {
		return false
	}
	continues := word[0] >= 'A' && word[0] <= 'Z' || word[0] >= utf8.RuneSelf
	indented := !strings.HasSuffix(blanks, "\n")
	return !continues || !indented || strings.Count(blanks, "\n") > 1
}
