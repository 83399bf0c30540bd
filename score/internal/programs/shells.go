package programs

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// walkScript walks a script as a POSIX shell would. Of another shell's script
// that finds what the two have in common, and the rest counts as unread.
func (c *Invocation) walkScript(script effect.Value, args []effect.Value, stdin effect.Value) effect.Value {
	if plain := c.plainCommands(); plain != "" && !isPlain(script.Text, strings.Fields(plain)) {
		c.Trace.Unreadable(c.Site, c.Site.Span)
	}
	return c.Shell.Script(c.inner(), script, args, stdin)
}

// plainCommands returns "" unless the call's language is a shell that is not parsed.
func (c *Invocation) plainCommands() string {
	if c.Language == "" || c.Language == ShellLanguage {
		return ""
	}
	return c.Trace.Rules.Languages.Get(c.Language).Plain
}

// isPlain reports whether a script holds only listed commands, and no sign that shells read differently.
func isPlain(script string, commands []string) bool {
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "# ") && !strings.ContainsAny(line, "&|<>\r") {
			continue
		}
		if strings.ContainsAny(line, "$`(){}[]<>@%^\\:,!#\x00‘’“”–—"+effect.Hole) {
			return false
		}
		for command := range split(line, ";|&\r") {
			name, _, _ := strings.Cut(strings.TrimSpace(command), " ")
			if !slices.Contains(commands, strings.ToLower(name)) {
				return false
			}
		}
	}
	return true
}

func (c *Invocation) inShell() bool {
	return c.Language == "" || c.Language == ShellLanguage || c.plainCommands() != ""
}
