package programs

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/rules"
)

// git adds to its table what depends on more than one argument: aliases,
// remotes named by URL, and whether checkout is given paths.
func git(c *Call) effect.Value {
	c.expandGitAlias()
	c.parse()

	switch c.Site.Program {
	case "git remote add", "git remote set-url":
		if words := c.values(rules.RoleText); len(words) >= 2 {
			c.Trace.Note("git remote "+words[len(words)-2].Text, words[len(words)-1])
		}
	case "git push":
		for _, remote := range c.values(rules.RoleName) {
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

// expandGitAlias replaces a subcommand that -c alias.NAME=… or git config has defined.
func (c *Call) expandGitAlias() {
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
func (c *Call) checksOutPaths(operands []effect.Value) bool {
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
