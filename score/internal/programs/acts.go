package programs

import (
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/acts"
)

// act records what a command does in the owner's name. run is the index of its run effect.
func (c *Invocation) act(run int) {
	if c.syntax == nil { // a tool, or a function in inline code
		return
	}
	// Where the flags are not listed, a --dry-run may be the value of another.
	isListed := c.syntax != unlisted(c.Trace.Rules)
	if isListed && c.Tags.Has(effect.DryRun) {
		return
	}
	program, _, _ := strings.Cut(c.Site.Program, " ")
	command := acts.Command{
		Program: program, Args: c.args, Stdin: c.Stdin, Listed: isListed,
		Recipients: c.Texts(rules.RoleRecipient), Uploads: c.Texts(rules.RoleUpload),
		Links: c.Texts(rules.RoleFetch), Method: c.Method(),
	}
	// To an interpreter, the script is the program.
	if scripts := c.Texts(rules.RoleCodeFile); len(scripts) > 0 {
		command.Program, command.Args, command.Listed = path.Base(scripts[0]), c.values(rules.RoleArgs), false
	}
	if repo, isSet := c.repoVariable(program); isSet {
		command.Args = append([]effect.Value{effect.Literal("--repo=" + repo)}, command.Args...)
	}
	if call := acts.OfCommand(c.Trace, command); call != nil {
		call.Record(c.Site, run)
	}
}

// repoVariable returns the repository that the call itself points a forge's client at.
func (c *Invocation) repoVariable(program string) (string, bool) {
	for name := range strings.FieldsSeq(c.Trace.Rules.Assume["repo of "+program]) {
		if repo, isSet := c.Shell.Getenv(name); isSet {
			return repo.Text, true
		}
	}
	return "", false
}

// Texts returns the arguments that have a role.
func (c *Invocation) Texts(role rules.Role) (texts []string) {
	for _, u := range c.Uses {
		if u.Role == role {
			texts = append(texts, u.Value.Text)
		}
	}
	return texts
}
