package programs

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// dd takes KEY=VALUE operands.
func dd(c *Invocation) effect.Value {
	for _, arg := range c.args {
		switch key, name, _ := strings.Cut(arg.Text, "="); key {
		case "if":
			c.use(rules.RoleRead, arg.WithText(name))
		case "of":
			c.use(rules.RoleWrite, arg.WithText(name))
		}
	}
	return c.perform(func(inputs []effect.Value) effect.Value {
		if len(inputs) == 0 && !c.Stdin.Empty() {
			return c.Stdin
		}
		return effect.Unknown()
	})
}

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
	if options, ok := c.Shell.Getenv("TAR_OPTIONS"); ok {
		var words []effect.Value
		for word := range strings.FieldsSeq(options.Text) {
			words = append(words, options.WithText(word))
		}
		c.args = append(words, c.args...)
	}
	c.parse()
	if tape, ok := c.Shell.Getenv("TAPE"); ok && len(c.values(rules.RoleDest)) == 0 {
		c.use(rules.RoleDest, tape)
	}
	creates, changesDir := c.Tags.Has("creates"), len(c.values(rules.RoleDir)) > 0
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
		case u.Role == rules.RoleRead && c.Tags.Has("removes"):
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

// netcat takes a host and a port, or listens.
func netcat(c *Invocation) effect.Value {
	c.parse()
	if c.Tags.Has(tagListens) {
		peer := effect.Unknown(c.Trace.Add(c.Site, effect.Listen, c.Line.Text, nil, effect.Socket))
		c.Line.From = append(slices.Clip(c.Line.From), peer.From...)
	}
	return c.Perform()
}

// socat joins two addresses; what comes from each goes to the other.
func socat(c *Invocation) effect.Value {
	c.parse()
	addresses := c.values(rules.RoleName)
	c.Uses = nil
	var scripts []effect.Value
	for i, address := range addresses {
		kind, rest, typed := strings.Cut(address.Text, ":")
		rest, _, _ = strings.Cut(rest, ",")
		role := rules.RoleHost
		if !typed || strings.Contains(kind, "/") {
			kind, rest = "open", address.Text
		}
		for _, word := range c.syntax.WordActions {
			if rules.MatchWildcard(word.Glob, "type:"+strings.ToLower(kind)) {
				role, c.Tags = word.Role, c.Tags.With(word.Tags...)
			}
		}
		switch {
		case !typed && !strings.ContainsAny(rest, "/."):
			c.Tags = c.Tags.With(tagSendsStdin)
		case role == rules.RoleScript:
			scripts = append(scripts, address.WithText(strings.Trim(rest, `'"`)))
		case role == rules.RoleRead && i > 0 && c.Tags.Has("one-way"):
			c.use(rules.RoleWrite, address.WithText(rest))
		case role == rules.RoleRead:
			c.use(rules.RoleUpload, address.WithText(rest))
		default:
			c.use(role, address.WithText(rest))
		}
	}
	if c.Tags.Has(tagListens) {
		c.Line.From = append(slices.Clip(c.Line.From), c.Trace.Add(c.Site, effect.Listen, c.Line.Text, nil, effect.Socket))
	} else if len(c.values(rules.RoleHost)) == 0 {
		c.Tags = nil
		for i := range c.Uses {
			if c.Uses[i].Role == rules.RoleUpload {
				c.Uses[i].Role = rules.RoleRead
			}
		}
	}
	out := c.Perform()
	for _, script := range scripts {
		if printed := c.script(script, out); len(c.values(rules.RoleHost)) > 0 {
			c.send(printed)
		}
	}
	return out
}

// httpie takes an optional method, a URL, and items that are headers or data.
func httpie(c *Invocation) effect.Value {
	c.parse()
	seenURL := false
	for i := range c.Uses {
		u := &c.Uses[i]
		if u.Role != rules.RoleFetch {
			continue
		}
		switch text := u.Value.Text; {
		case !seenURL && text == strings.ToUpper(text) && !strings.ContainsAny(text, ".:"+effect.Hole):
			u.Role = rules.RoleText
		case !seenURL:
			if seenURL = true; strings.HasPrefix(text, ":") {
				u.Value.Text = "localhost" + text
			}
		case strings.ContainsAny(text, "=@") && !strings.Contains(text, "=="):
			u.Role = rules.RoleData
		default:
			u.Role = rules.RoleMessage
		}
	}
	return c.Perform()
}
