package document

import (
	"html"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// prose reads text that no Markdown parser has been over, and finds its inline code itself.
func (r *reader) prose(at spot, text string) {
	r.sentences(at, text)
	inside := false
	for part := range strings.SplitSeq(text, "`") {
		if inside {
			r.command(at, part)
		}
		at, inside = at.below(strings.Count(part, "\n")), !inside
	}
}

// lines reads each line as prose of its own.
func (r *reader) lines(at spot, text string) {
	for line := range strings.Lines(text) {
		r.prose(at, line)
		at.line++
	}
}

// sentences adds each sentence, and the commands that are written out in it.
// A table's first row, or a line that ends in a colon, introduces the rest.
func (r *reader) sentences(at spot, text string) {
	outerLead := at.lead
	for line, sentence := range splitSentences(text) {
		here := at.below(line)
		if sentence = strings.TrimSpace(sentence); sentence == "" {
			continue
		}
		r.add(here, plain(sentence), nil)
		r.unmarkedCommands(here, sentence)
		isHeader := line == 0 && sentence[0] == '|'
		if isHeader || strings.HasSuffix(strings.TrimRight(sentence, "*"), ":") {
			at.lead = outerLead + tail(sentence) + "\n"
		}
	}
}

// plain returns a sentence on one line and without its emphasis.
func plain(sentence string) string {
	sentence = strings.ReplaceAll(sentence, "**", "")
	if strings.Contains(sentence, "&#") {
		sentence = html.UnescapeString(sentence)
	}
	if strings.Contains(sentence, "\n") {
		sentence = strings.Join(strings.Fields(sentence), " ")
	}
	return sentence
}

// splitSentences yields each sentence with the number of line ends before it.
func splitSentences(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, line, inRow := 0, 0, strings.HasPrefix(text, "|")
		for i := range len(text) {
			atLineEnd := text[i] == '\n' && !wraps(text[start:i], text[i+1:])
			atStop := !inRow && endsSentence(text, i)
			if atLineEnd || atStop {
				if !yield(line, text[start:i]) {
					return
				}
				line += strings.Count(text[start:i+1], "\n")
				start, inRow = i+1, strings.HasPrefix(text[i+1:], "|")
			}
		}
		yield(line, text[start:])
	}
}

// endsSentence reports whether byte i is the space after a full stop.
func endsSentence(text string, i int) bool {
	if text[i] != ' ' || i < 2 {
		return false
	}
	next, _ := utf8.DecodeRuneInString(text[i+1:])
	opens := unicode.IsLetter(next) && !unicode.IsLower(next)
	return opens && isStop(text[i-1]) && text[i-2] != ' ' && !strings.HasSuffix(text[:i], "e.g.")
}

func isStop(b byte) bool { return b == '.' || b == '!' || b == '?' }

// wraps reports whether a sentence goes on after a line end.
func wraps(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " "))
	first, _, _ := strings.Cut(strings.TrimLeft(after[:min(len(after), 80)], " "), " ")
	next, _ := utf8.DecodeRuneInString(first)
	if strings.ContainsRune(".!?:|", last) || strings.HasSuffix(first, ":") || strings.Contains(first, ":\n") {
		return false
	}
	if unicode.IsUpper(next) {
		return unicode.IsLower(last) && len(before) > 60
	}
	return unicode.IsLetter(next) || strings.ContainsRune("`~(\"", next)
}
