package keyring

import (
	"iter"
	"strings"
)

// Assignments yields the variables of a .env file. Its readers disagree about
// escapes and comments, so a variable may come twice, with each reading.
func Assignments(file string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		rest := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(file, "\uFEFF"))
		for rest != "" {
			line, after, _ := strings.Cut(rest, "\n")
			left, _, assigns := strings.Cut(line, "=")
			name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(left), "export "))
			if !assigns || strings.ContainsAny(name, "# \t") {
				rest = after
				continue
			}
			var readings []string
			readings, rest = readValue(strings.TrimLeft(rest[len(left)+1:], " \t"))
			for _, value := range readings {
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

// readValue reads the value at the start of text, and returns the lines after it.
func readValue(text string) (readings []string, rest string) {
	if end := closingQuote(text); end > 0 {
		_, rest, _ = strings.Cut(text[end:], "\n")
		value := text[1:end]
		if unescaped, ok := (escaping{`\`, readBackslash}).decode(value); ok {
			return []string{value, unescaped.text}, rest
		}
		return []string{value}, rest
	}
	line, rest, _ := strings.Cut(text, "\n")
	line, _, _ = strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
	if before, _, found := strings.Cut(line, "#"); found {
		readings = append(readings, before)
	}
	return append(readings, strings.TrimSpace(line)), rest
}

// closingQuote returns the end of the quoted text that text starts with, or 0.
func closingQuote(text string) int {
	if text == "" || !strings.ContainsAny(text[:1], "\"'`") {
		return 0
	}
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i
		}
		if text[i] == '\\' && text[0] == '"' {
			i++
		}
	}
	return 0
}
