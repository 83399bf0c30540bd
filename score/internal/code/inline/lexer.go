package inline

import (
	"strconv"
	"strings"

	"github.com/oasis-rules/oasis/rules"
)

type kind int

const (
	end kind = iota
	name
	text     // a string literal, unescaped
	backtick // a string that is run by a shell
	mark     // one byte of punctuation, or a line end
)

type token struct {
	kind       kind
	text       string
	start, end int
	template   bool // the string may hold {…}, #{…} or $name
}

type lexer struct {
	language rules.Language
	code     string
	at       int
	previous token
}

func isNameByte(b byte) bool {
	digit, letter := b >= '0' && b <= '9', b|0x20 >= 'a' && b|0x20 <= 'z'
	return digit || letter || b == '_' || b == '$'
}

func (l *lexer) next() token {
	l.skipSpace()
	t := token{start: l.at}
	switch rest := l.code[l.at:]; {
	case rest == "":
	case isNameByte(rest[0]):
		n := 1
		for n < len(rest) && isNameByte(rest[n]) {
			n++
		}
		l.at += n
		t.kind, t.text = name, rest[:n]
		if isStringPrefix(t.text, rest[n:]) {
			prefix := strings.ToLower(t.text)
			t.kind, t.template = text, strings.Contains(prefix, "f")
			t.text = l.quoted(strings.Contains(prefix, "r"))
		} else if l.opensCommand(t.text) && n+1 < len(rest) {
			t.kind, t.text = backtick, l.bracketed()
		}
	case rest[0] == '"' || rest[0] == '\'' || rest[0] == '`':
		t.kind, t.text = text, l.quoted(false)
		interpolates := rest[0] == '"' && l.language.BareCalls
		t.template = interpolates || rest[0] == '`'
		if rest[0] == '`' && l.language.Backticks {
			t.kind = backtick
		}
	default:
		t.kind, t.text = mark, rest[:1]
		l.at++
	}
	t.end, l.previous = l.at, t
	return t
}

// isStringPrefix finds the letters of r"…" and f'…'.
func isStringPrefix(word, rest string) bool {
	quoted := strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'")
	return quoted && len(word) <= 2 && strings.Trim(word, "rbfuRBFU") == ""
}

// opensCommand finds qx(…) and %x(…).
func (l *lexer) opensCommand(word string) bool {
	if word == "x" {
		return l.language.Backticks && l.previous.text == "%"
	}
	return l.language.Backticks && word == "qx"
}

// atComment needs a space before the opener, which mid-line may be inside a regular expression.
func (l *lexer) atComment() bool {
	spaced := l.at == 0 || l.code[l.at-1] <= ' '
	return spaced && l.language.Comment != "" && strings.HasPrefix(l.code[l.at:], l.language.Comment)
}

func (l *lexer) skipSpace() {
	for l.at < len(l.code) {
		rest := l.code[l.at:]
		switch {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.at++
		case strings.HasPrefix(rest, "\\\n"):
			l.at += 2
		case l.atComment():
			line, _, _ := strings.Cut(rest, "\n")
			l.at += len(line)
		default:
			return
		}
	}
}

// quoted reads a string. One that its line does not close was never a string,
// perhaps a quote in a regular expression, so only the quote is consumed.
func (l *lexer) quoted(raw bool) string {
	rest := l.code[l.at:]
	quote := rest[:1]
	if len(rest) >= 3 && rest[1] == rest[0] && rest[2] == rest[0] {
		quote = rest[:3]
	}
	for i := len(quote); i < len(rest); i++ {
		if rest[i] == '\n' && len(quote) == 1 && quote != "`" {
			break
		}
		if rest[i] == '\\' {
			i++
		} else if strings.HasPrefix(rest[i:], quote) {
			l.at += i + len(quote)
			if raw {
				return rest[len(quote):i]
			}
			return unescape(rest[len(quote):i])
		}
	}
	l.at += len(quote)
	return ""
}

func (l *lexer) bracketed() string {
	closer := l.code[l.at]
	if i := strings.IndexByte("([{", closer); i >= 0 {
		closer = ")]}"[i]
	}
	body, _, closed := strings.Cut(l.code[l.at+1:], string(closer))
	if l.at += 1 + len(body); closed {
		l.at++
	}
	return body
}

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, _, rest, err := strconv.UnquoteChar(s, 0)
		if err != nil && len(s) > 1 {
			r, rest = rune(s[1]), s[2:]
		}
		b.WriteRune(r)
		s = rest
	}
	return b.String()
}
