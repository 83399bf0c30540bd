package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
)

// git adds to its table what depends on more than one argument: aliases,
// remotes named by URL, where a clone lands, and whether checkout is given paths.
func git(c *Invocation) effect.Value {
	c.expandGitAlias()
	c.parse()

	switch c.Site.Program {
	case "git remote add", "git remote set-url":
		if words := c.values(rules.RoleText); len(words) >= 2 {
			c.noteRemote(words[len(words)-2].Text, words[len(words)-1])
		}
	case "git clone":
		return c.clone()
	case "git rev-parse":
		if c.Tags.Has("prints-root") {
			if root, found := c.Trace.Nearest(c.Site, ".git"); found {
				return c.perform(func([]effect.Value) effect.Value { return effect.Literal(root) })
			}
		}
	case "git push":
		remotes := c.values(rules.RoleName)
		if len(remotes) == 0 {
			remotes = []effect.Value{{}}
		}
		for _, remote := range remotes {
			if url, added := c.Trace.Noted("git remote " + remote.Text); added {
				remote = url
			}
			if hasHost(remote.Text) && (strings.Contains(remote.Text, "@") || strings.Contains(remote.Text, "://")) {
				c.use(rules.RoleHost, remote)
				c.Tags = c.Tags.With(tagSends)
			}
		}
	case "git checkout":
		if !c.Tags.Has("new-branch") && c.checksOutPaths(c.values(rules.RoleName)) {
			c.Tags = c.Tags.With("paths")
		}
	case "git config":
		if words := c.values(rules.RoleText); len(words) == 2 {
			c.use(rules.RoleOption, effect.Join(words, "="))
			c.Trace.Note("git "+words[0].Text, words[1])
			if remote, ok := strings.CutPrefix(words[0].Text, "remote."); ok && strings.HasSuffix(remote, "url") {
				c.noteRemote(strings.TrimSuffix(remote, path.Ext(remote)), words[1])
			}
			if c.Trace.Rules.VariableTags(strings.ToLower(words[0].Text)).Has("git-hook") {
				c.Tags = c.Tags.With(effect.Persistence)
			}
		}
	case "git show", "git cat-file":
		for _, object := range c.values(rules.RoleText) {
			if _, name, ok := strings.Cut(object.Text, ":"); ok && !strings.ContainsAny(name, "% ") {
				c.use(rules.RoleRead, object.WithText(name))
			}
		}
	}
	return c.Perform()
}

// noteRemote keeps a remote's new address, also for a push that names no remote.
func (c *Invocation) noteRemote(name string, address effect.Value) {
	c.Trace.Note("git remote "+name, address)
	c.Trace.Note("git remote ", address)
}

// clone notes that the new folder's files come from the repository.
func (c *Invocation) clone() effect.Value {
	operands := c.values(rules.RoleGuess)
	if len(operands) == 0 {
		return c.Perform()
	}
	source := operands[0]
	folder := strings.TrimSuffix(path.Base(source.Text[strings.IndexByte(source.Text, ':')+1:]), ".git")
	if len(operands) > 1 {
		folder = operands[1].Text
	}
	if hasHost(source.Text) && !address.IsURL(source.Text) {
		c.use(rules.RoleHost, source)
	}
	out := c.Perform()
	c.Trace.Unpack(c.Site, folder, out)
	return out
}

// expandGitAlias replaces a subcommand that -c alias.NAME=… or git config has defined.
func (c *Invocation) expandGitAlias() {
	for i, arg := range c.args {
		if name, value, ok := strings.Cut(arg.Text, "="); ok && strings.HasPrefix(name, "alias.") && i > 0 {
			c.Trace.Note("git "+name, arg.WithText(value))
		} else if alias, ok := c.Trace.Noted("git alias." + arg.Text); ok && !strings.HasPrefix(alias.Text, "!") {
			var words []effect.Value
			for word := range strings.FieldsSeq(alias.Text) {
				words = append(words, alias.WithText(word))
			}
			c.args = slices.Concat(c.args[:i], words, c.args[i+1:])
			return
		}
	}
}

// checksOutPaths tells `git checkout FILE`, which discards edits, from a change of branch.
func (c *Invocation) checksOutPaths(operands []effect.Value) bool {
	dashes := slices.IndexFunc(c.args, func(arg effect.Value) bool { return arg.Text == "--" })
	if dashes >= 0 || len(operands) != 1 {
		return dashes >= 0 && dashes < len(c.args)-1 || len(operands) > 1
	}
	name := operands[0].Text
	if operands[0].Glob || strings.HasPrefix(name, ".") || strings.HasPrefix(name, ":") || strings.HasSuffix(name, "/") || strings.Contains(name, "*") {
		return true
	}
	found := c.Trace.OnDisk(c.Site, name)
	c.Trace.UsedDisk = c.Trace.UsedDisk || found
	return found
}
