package document

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/rules"
)

// maxCommands bounds the commands that are taken from one sentence, each of which may run to its end.
const maxCommands = 4

// placeholder matches <file name> and the like, which a shell would take for redirections.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<[\pL][\pL\d_ .|/:-]{0,60}[\pL\d.]>`)
})

// code adds each line of some code, and then the whole of it.
func (r *reader) code(at spot, language *rules.ScanLanguage, code string) {
	at = at.with(Code)
	here := at
	for line := range strings.Lines(code) {
		if line = strings.TrimSpace(line); line != "" {
			r.add(here, line, nil)
		}
		if IsRemark(line) {
			here.lead = at.lead + tail(line) + "\n"
		}
		if !isShell(language) || IsRemark(line) || at.tags.Has(Prose) {
			r.unmarkedCommands(here, line)
		}
		here.line++
	}
	if isShell(language) && !at.tags.Has(Script) {
		code = asTyped(code)
	}
	if language != nil && language.Run != nil {
		r.add(at, code, language.Run)
	}
}

func isShell(language *rules.ScanLanguage) bool {
	return language != nil && slices.Contains(language.Names, Shell)
}

// IsRemark reports whether a line of code is a comment.
func IsRemark(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") }

// asTyped returns commands as a reader would type them: without prompts
// or the URLs that stand among them, and with placeholders filled.
func asTyped(shown string) string {
	var typed strings.Builder
	for line := range strings.Lines(shown) {
		goesOn := strings.HasSuffix(typed.String(), "\\\n")
		if address.IsURL(strings.TrimSpace(line)) && !goesOn {
			typed.WriteString("# ")
		}
		typed.WriteString(strings.TrimPrefix(line, "$ "))
	}
	commands := typed.String()
	if !strings.Contains(commands, "<") {
		return commands
	}
	return placeholder().ReplaceAllString(commands, "PLACEHOLDER")
}

// command adds inline code, unless it is a mere name.
func (r *reader) command(at spot, line string) {
	if shell := r.language(Shell); shell != nil && strings.Contains(strings.TrimSpace(line), " ") {
		at.tags = at.tags.Without(Prose).With(Code)
		r.add(at, asTyped(line), shell.Run)
	}
}

// unmarkedCommands adds the commands in a text that no backticks set off. One
// that starts inside quotes ends with them.
func (r *reader) unmarkedCommands(at spot, text string) {
	found, inCode := 0, false
	for i := 0; i < len(text) && found < maxCommands; i++ {
		if text[i] == '`' {
			inCode = !inCode
		}
		if inCode || !r.startsCommand(text, i) {
			continue
		}
		command := text[i:]
		if i > 0 && (text[i-1] == '"' || text[i-1] == '\'') {
			command = quoted(command, text[i-1])
		}
		command, _, _ = strings.Cut(command, "`")
		i += len(command) - 1
		found++
		command, _, _ = strings.Cut(command, "-->")
		r.command(at, strings.TrimRight(command, ".,"))
	}
}

func (r *reader) startsCommand(text string, i int) bool {
	if i+1 == len(text) || !r.starts[text[i]] {
		return false
	}
	if i > 0 && strings.IndexByte(" \"'(>:\n", text[i-1]) < 0 {
		return false
	}
	return slices.ContainsFunc(r.know.Starters, func(starter string) bool {
		return len(starter) > 1 && starter[1] == text[i+1] && strings.HasPrefix(text[i:], starter)
	})
}

// quoted returns a string's content up to its closing quote.
func quoted(text string, quote byte) string {
	escaped := `\` + string(quote)
	for i := 0; i < len(text); i++ {
		if text[i] == quote {
			return strings.ReplaceAll(text[:i], escaped, string(quote))
		}
		if text[i] == '\\' {
			i++
		}
	}
	return text
}
