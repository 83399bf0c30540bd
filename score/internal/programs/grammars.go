package programs

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// tar has old-style flags without a dash, options in the environment, an
// archive that is read or written by mode, and archives on other hosts.
func tar(c *Invocation) effect.Value {
	if len(c.args) > 0 && c.args[0].Known() && !strings.HasPrefix(c.args[0].Text, "-") {
		var spelled []effect.Value
		rest := c.args[1:]
		for _, letter := range c.args[0].Text {
			flag := "-" + string(letter)
			spelled = append(spelled, effect.Literal(flag))
			if c.syntax.FlagActions[flag].Role != "" && len(rest) > 0 {
				spelled, rest = append(spelled, rest[0]), rest[1:]
			}
		}
		c.args = slices.Concat(spelled, rest)
	}
	c.parse()
	creates, changesDir := c.Tags.Has(tagCreates), c.has(rules.RoleDir)
	for i := range c.Uses {
		switch u := &c.Uses[i]; {
		case u.Role == rules.RoleDest && c.isRemote(u.Value.Text):
			if u.Role = rules.RoleHost; creates {
				c.Tags = c.Tags.With(tagSends)
			}
		case u.Role == rules.RoleDest:
			// The archive's name is not affected by -C.
			if u.Role = rules.RoleRead; creates {
				u.Role = rules.RoleWrite
			}
			if u.Value.Text != "-" && changesDir {
				u.Value.Text = trace.Abs(c.Site.Dir, u.Value.Text)
			}
		case u.Role == rules.RoleRead && !creates:
			u.Role = rules.RoleText
		case u.Role == rules.RoleRead && c.Tags.Has(tagRemoves):
			c.use(rules.RoleDelete, u.Value, effect.Moved)
		case u.Role == rules.RoleOption:
			_, command, _ := strings.Cut(u.Value.Text, "exec=")
			u.Role, u.Value = rules.RoleScript, u.Value.WithText(command)
		}
	}
	return c.Perform()
}

// sed can run commands and write files from its script.
func sed(c *Invocation) effect.Value {
	c.parse()
	for _, script := range c.values(rules.RoleName) {
		command := strings.TrimLeft(script.Text, "0123456789,$ ")
		switch {
		case strings.HasPrefix(command, "e ") || command == "e":
			line, _, _ := strings.Cut(command[1:], "\n")
			c.use(rules.RoleScript, script.WithText(orUnknown(line)))
		case strings.HasPrefix(command, "w "):
			c.use(rules.RoleWrite, script.WithText(command[2:]))
		case strings.HasPrefix(command, "r "):
			c.use(rules.RoleRead, script.WithText(command[2:]))
		case len(command) > 3 && command[0] == 's' && strings.Count(command, command[1:2]) == 3:
			parts := strings.Split(command[2:], command[1:2])
			if len(parts) == 3 && strings.Contains(parts[2], "e") && strings.Trim(parts[2], "egipIM") == "" {
				c.use(rules.RoleScript, script.WithText(parts[1]+" "+effect.Hole))
			}
		}
	}
	return c.Perform()
}

// editor is for vi and its like, whose start-up commands can call the shell, as in -c '!ls' and +'r !ls'.
func editor(c *Invocation) effect.Value {
	c.parse()
	for i := range c.Uses {
		if u := &c.Uses[i]; u.Role == rules.RoleName || strings.HasPrefix(u.Value.Text, "+") {
			before, line, calls := strings.Cut(u.Value.Text, "!")
			if u.Role = rules.RoleText; calls && (strings.Trim(before, "+:%") == "" || strings.HasSuffix(before, " ") && !strings.Contains(before, "/")) {
				u.Role, u.Value = rules.RoleScript, u.Value.WithText(line)
			}
		}
	}
	return c.Perform()
}

func orUnknown(text string) string {
	if strings.TrimSpace(text) == "" {
		return effect.Hole
	}
	return text
}
