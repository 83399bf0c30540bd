package programs

import (
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
)

// guessCommand finds a command at the end of a line whose operands no table
// explains, as in `some-wrapper -v rm -rf /`. No table can list every wrapper.
func (c *Invocation) guessCommand() {
	if !c.has(rules.RoleGuess) || c.has(rules.RoleCommand) {
		return
	}
	for _, word := range c.trailingCommand() {
		c.use(rules.RoleCommand, word)
	}
}

func (c *Invocation) trailingCommand() []effect.Value {
	for i := range len(c.args) - 1 {
		if c.startsCommand(i) {
			return c.args[i:]
		}
	}
	return nil
}

// startsCommand reports whether argument i names a listed program and stands
// after "--", before one of its subcommands or, if distinct, before a flag.
func (c *Invocation) startsCommand(i int) bool {
	word, next := c.args[i].Text, c.args[i+1].Text
	if len(word) > 64 || strings.HasPrefix(word, "-") {
		return false
	}
	syntax := c.Trace.Rules.Syntax(strings.TrimRight(path.Base(word), "0123456789."))
	switch {
	case syntax == nil || syntax.Name == rules.UnknownProgram:
		return false
	case i > 0 && c.args[i-1].Text == "--":
		return true
	case syntax.HasSubcommands && c.Trace.Rules.Syntax(syntax.Name+" "+next) != nil:
		return true
	}
	shortFlag := len(next) > 1 && next[0] == '-' && next[1] != '-'
	looksLikeFlag := shortFlag || strings.Contains(next, "=/")
	return looksLikeFlag && syntax.Tags.Has(tagDistinct)
}
