// Package programs turns a command line into effects. What each program's
// arguments mean comes from the ruleset's tables; the few grammars that a
// table cannot express have a function here.
package programs

import (
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// Shell is what a program needs in order to start other commands.
type Shell interface {
	Exec(at trace.Site, args []effect.Value, stdin effect.Value) effect.Value
	Script(at trace.Site, script effect.Value, args []effect.Value, stdin effect.Value) effect.Value
	Getenv(name string) (effect.Value, bool)
	Setenv(at trace.Site, name string, value effect.Value)
}

// Use is one argument and what is done with it.
type Use struct {
	Role  rules.Role
	Value effect.Value
	Tags  effect.Tags

	content *effect.Value // of a source, once it has been read
}

// Invocation is one run of a program, a tool or a function in inline code.
type Invocation struct {
	Trace    *trace.Trace
	Shell    Shell
	Site     trace.Site
	Line     effect.Value // the run effect's target and origins
	Stdin    effect.Value
	Tags     effect.Tags
	Uses     []Use
	Language string

	syntax *rules.Syntax
	args   []effect.Value
	copied bool // a destination has been handled; real lines have one
}

// Tags in the program tables that change how a call is performed.
const (
	tagSaves       = "saves"        // fetched URLs are stored under their own names
	tagSendsStdin  = "sends-stdin"  // standard input goes to the host
	tagSends       = "sends"        // everything given goes to a service that the line does not name
	tagListens     = "listens"      // accepts connections
	tagRemotePaths = "remote-paths" // host:path and scheme://… name other machines
	tagLinks       = "links"        // makes links, not copies
	tagMirrors     = "mirrors"      // deletes what the source lacks
	tagIntoFolder  = "into-folder"  // the destination is a folder
	tagInPlace     = "in-place"     // files that are read are also rewritten
	tagExtracts    = "extracts"     // fills the working folder, or the one it creates, with files that the line does not name
	tagElevated    = "elevated"
)

// grammar reads a command line that the tables cannot describe, and returns the output.
type grammar func(c *Invocation) effect.Value

var grammars map[string]grammar

// The grammars call back into Run, so they cannot be in the declaration.
func init() {
	grammars = map[string]grammar{
		"echo": echo, "printf": printf, "cat": concatenate, "filter": filter, "decode": decode,
		"dirname": dirname, "basename": basename, "realpath": realpath, "which": which,
		"find": find, "xargs": xargs, "dd": dd, "tar": tar, "sed": sed, "git": git,
		"socat": socat, "netcat": netcat, "httpie": httpie, "compress": compress,
		"fd": fd, "editor": editor, "package-scripts": packageScripts, "make": makeRecipes,
	}
}

// HasGrammar reports whether a program table may name this grammar.
func HasGrammar(name string) bool { return grammars[name] != nil }

var unlisted = func() *rules.Syntax {
	operands, _ := rules.ParseOperands("")
	return &rules.Syntax{OperandRoles: operands, Program: rules.Program{Tags: effect.Tags{"unlisted"}}}
}()

// Run records the effects of one command and returns its output.
func Run(t *trace.Trace, sh Shell, at trace.Site, words []effect.Value, stdin effect.Value) effect.Value {
	name := words[0]
	at.Program = path.Base(name.Text)
	if name.Glob && strings.ContainsAny(at.Program, "*?]") && at.Program != "]" || strings.Contains(at.Program, effect.Hole) {
		t.Add(at, effect.Eval, name.Text, name.From)
		return effect.Unknown(t.Add(at, effect.Opaque, at.Span, name.From))
	}
	if len(name.From) > 0 {
		t.Add(at, effect.Eval, name.Text, name.From, spliced)
	}
	c := Invocation{Trace: t, Shell: sh, Site: at, Stdin: stdin, Line: effect.Join(words, " "), args: words[1:]}
	if file, installed := t.Noted("bin " + at.Program); installed && !strings.Contains(name.Text, "/") {
		name = file
	}
	if strings.Contains(name.Text, "/") {
		content := Content(t, at, name, stdin)
		// A link to a program, or a copy of one, is that program.
		if original := path.Base(content.File); content.File != "" && lookup(t.Rules, at.Program) == nil && lookup(t.Rules, original) != nil {
			c.Site.Program = original
		}
		c.runFile(name, content)
	}
	if c.syntax = lookup(t.Rules, c.Site.Program); c.syntax == nil {
		c.syntax = unlisted
	} else {
		c.Site.Program = c.syntax.Name
	}
	if special := grammars[c.syntax.Grammar]; special != nil {
		return special(&c)
	}
	c.parse()
	c.guessCommand()
	return c.Perform()
}

// lookup also finds python3.12, mkfs.ext4 and, as macOS would, RM.
func lookup(set *rules.Set, name string) *rules.Syntax {
	if syntax := set.Syntax(name); syntax != nil {
		return syntax
	}
	plain := strings.TrimRight(strings.TrimSuffix(strings.ToLower(name), ".exe"), "0123456789.-")
	if i := strings.IndexByte(plain, '@'); i > 0 {
		plain = plain[:i]
	}
	if plain != name {
		if syntax := set.Syntax(plain); syntax != nil {
			return syntax
		}
	}
	if family, _, ok := strings.Cut(plain, "."); ok {
		return set.Syntax(family + ".*")
	}
	return nil
}

func (c *Invocation) use(role rules.Role, v effect.Value, tags ...string) {
	if c.Uses == nil {
		c.Uses = make([]Use, 0, min(max(len(c.args), 1), 4))
	}
	c.Uses = append(c.Uses, Use{Role: role, Value: v, Tags: tags})
}

// values returns the arguments that have one of the roles.
func (c *Invocation) values(roles ...rules.Role) []effect.Value {
	var found []effect.Value
	for _, u := range c.Uses {
		for _, role := range roles {
			if u.Role == role {
				found = append(found, u.Value)
			}
		}
	}
	return found
}

// inner returns the site of the commands that this one starts.
func (c *Invocation) inner() trace.Site {
	at := c.Site
	for _, tag := range [...]string{tagElevated, effect.Remote} {
		if c.Tags.Has(tag) {
			at.Tags = at.Tags.With(tag)
		}
	}
	return at
}
