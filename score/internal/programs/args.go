package programs

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
)

// reader reads a command line in the manner of getopt_long.
type reader struct {
	*Invocation
	rest     []effect.Value
	roles    *rules.Operands
	operands []effect.Value
}

// parse fills in the call's uses and tags from its arguments.
func (c *Invocation) parse() {
	r := reader{Invocation: c, rest: c.args, roles: &c.syntax.OperandRoles}
	c.Tags = c.Tags.With(c.syntax.Tags...)
	flagsEnded, maybeValue, seekSubcommand := false, false, true
	for len(r.rest) > 0 {
		arg := r.rest[0]
		role := r.roles.Role(len(r.operands), len(r.operands)+len(c.args)+1)
		if role == rules.RoleArgs && len(r.operands) > 0 {
			break
		}
		r.rest = r.rest[1:]
		if !flagsEnded && arg.Text == "--" {
			flagsEnded = true
			continue
		}
		if !flagsEnded && len(arg.Text) > 1 && arg.Text[0] == '-' {
			maybeValue = !r.flag(arg)
			continue
		}
		if seekSubcommand && c.syntax.HasSubcommands {
			if sub := c.Trace.Rules.Syntax(c.syntax.Name + " " + arg.Text); sub != nil {
				c.syntax, c.Site.Program, c.Tags = sub, sub.Name, c.Tags.With(sub.Tags...)
				r.roles, r.operands = &sub.OperandRoles, nil
				continue
			}
			// After a flag that no table lists, this may be its value.
			seekSubcommand = maybeValue || strings.HasPrefix(arg.Text, "+")
		}
		maybeValue = false
		r.operands = append(r.operands, arg)
		if role == rules.RoleCommand || role == rules.RoleLine {
			break
		}
	}
	r.operands = append(r.operands, r.rest...)
	r.finish()
}

func (r *reader) finish() {
	if len(r.operands) == 0 && len(r.values(rules.RoleCommand)) == 0 {
		r.apply(r.syntax.BareAction, effect.Literal("*"))
	}
	for _, operand := range r.operands {
		for _, word := range r.syntax.WordActions {
			if rules.MatchWildcard(word.Glob, operand.Text) {
				r.apply(word.Action, operand)
			}
		}
	}
	r.Uses = slices.Grow(r.Uses, len(r.operands))
	for i, operand := range r.operands {
		r.use(r.roles.Role(i, len(r.operands)), operand)
	}
	r.Language = r.syntax.Language
	// Only a final --help is sure to be a flag, and not every rm honours it,
	// so it takes away the tags and leaves the paths.
	if n := len(r.args); n > 0 && r.args[n-1].Text == "--help" && len(r.values(rules.RoleCommand, rules.RoleLine, rules.RoleArgs)) == 0 &&
		!slices.ContainsFunc(r.args[:n-1], func(arg effect.Value) bool { return strings.HasPrefix(arg.Text, "-") }) {
		r.Tags = nil
	}
}

// flag reads one flag or bundle and reports whether it is sure that the next
// argument is not its value.
func (r *reader) flag(arg effect.Value) bool {
	name, text, joined := strings.Cut(arg.Text, "=")
	action, known := r.syntax.FlagActions[name]
	long := strings.HasPrefix(name, "--")
	if !known && long {
		action, known = r.longFlag(name)
	}
	switch {
	case known && joined && (long || len(name) > 2):
		if text == "false" || text == "none" {
			action.Tags = nil
		}
		r.applyValue(name, action, arg.WithText(text))
		return true
	case known && !joined:
		r.applyWithNext(name, action)
		return true
	case long || r.syntax == unlisted:
		if joined {
			r.guessFlagValue(arg.WithText(text))
		}
		return joined
	}
	for i := 1; i < len(arg.Text); i++ {
		action, known = r.syntax.FlagActions["-"+arg.Text[i:i+1]]
		switch {
		case !known:
		case i+1 < len(arg.Text) && (action.Role != "" || action.Attached):
			r.applyValue("-"+arg.Text[i:i+1], action, arg.WithText(arg.Text[i+1:]))
			return true
		default:
			r.applyWithNext("-"+arg.Text[i:i+1], action)
		}
	}
	return known
}

// guessFlagValue looks at --flag=value where the operands are guessed at too.
func (r *reader) guessFlagValue(value effect.Value) {
	if r.roles.Role(0, 1) == rules.RoleGuess && (strings.Contains(value.Text, "/") || address.IsURL(value.Text)) {
		r.use(rules.RoleGuess, value)
	}
}

// longFlag finds a flag by an abbreviation, or as the negation of another.
func (r *reader) longFlag(name string) (rules.Action, bool) {
	if positive, ok := strings.CutPrefix(name, "--no-"); ok {
		if action, known := r.syntax.FlagActions["--"+positive]; known {
			return rules.Action{Untags: action.Tags}, true
		}
	}
	i, _ := slices.BinarySearch(r.syntax.LongFlags, name)
	if i == len(r.syntax.LongFlags) || !strings.HasPrefix(r.syntax.LongFlags[i], name) {
		return rules.Action{}, false
	}
	// The short form may be a flag of its own that the table lacks, so it
	// may add a danger but never excuse one.
	action := r.syntax.FlagActions[r.syntax.LongFlags[i]]
	action.Tags, action.Untags = action.Tags.Without(effect.DryRun), nil
	return action, true
}

func (r *reader) applyWithNext(flag string, action rules.Action) {
	if action.Role == "" || action.Attached || len(r.rest) == 0 {
		action.Role = ""
		r.apply(action, effect.Value{})
		return
	}
	value := r.rest[0]
	r.rest = r.rest[1:]
	r.applyValue(flag, action, value)
}

// applyValue also applies what the table says of this very value, as "--flag=value".
func (r *reader) applyValue(flag string, action rules.Action, value effect.Value) {
	r.apply(action, value)
	if len(value.Text) < 64 {
		r.apply(r.syntax.FlagActions[flag+"="+value.Text], value)
	}
}

func (r *reader) apply(action rules.Action, value effect.Value) {
	if len(action.Untags) > 0 {
		r.Tags = r.Tags.Without(action.Untags...)
	}
	r.Tags = r.Tags.With(action.Tags...)
	if action.Operands != nil {
		r.roles = action.Operands
	}
	if action.Role != "" {
		r.use(action.Role, value)
	}
	if action.Role == rules.RoleCommand {
		for _, arg := range r.rest {
			r.use(rules.RoleCommand, arg)
		}
		r.rest = nil
	}
}
