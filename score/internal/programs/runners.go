package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/code/recipes"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// The grammars in this file also walk the recipes of a runner's goals, so that putting a command there hides nothing.

func makeRecipes(c *Invocation) effect.Value {
	return c.runner(func(w *world, call recipes.Call) {
		inline := c.values(rules.RoleName)
		if len(inline) > 0 {
			w.at.Tags = w.at.Tags.Without(effect.Recipe)
		}
		recipes.Make(w, call, inline)
	})
}

func just(c *Invocation) effect.Value {
	c.args = joinSettings(c.args)
	c.parse()
	c.anchorFiles()
	// DIR/RECIPE starts the search in DIR.
	first := slices.IndexFunc(c.Uses, func(u Use) bool {
		return u.Role == rules.RoleGuess && !strings.Contains(u.Value.Text, "=")
	})
	if first >= 0 {
		dir, name := path.Split(c.Uses[first].Value.Text)
		c.Uses[first].Value.Text = name
		c.use(rules.RoleDir, effect.Literal(dir))
	}
	return c.runner(func(w *world, call recipes.Call) { recipes.Just(w, call) })
}

// joinSettings rewrites --set NAME VALUE as NAME=VALUE.
func joinSettings(args []effect.Value) (joined []effect.Value) {
	for i := 0; i < len(args); i++ {
		if args[i].Text == "--set" && i+2 < len(args) {
			joined = append(joined, effect.Join(args[i+1:i+3], "="))
			i += 2
		} else {
			joined = append(joined, args[i])
		}
	}
	return joined
}

// anchorFiles keeps a flag that changes the folder from changing which file another flag names.
func (c *Invocation) anchorFiles() {
	for i := range c.Uses {
		if u := &c.Uses[i]; u.Role == rules.RoleCodeFile && !isStdin(u.Value.Text) && !address.IsURL(u.Value.Text) {
			u.Value.Text = trace.Abs(c.Site.Dir, u.Value.Text)
		}
	}
}

func taskfile(c *Invocation) effect.Value {
	return c.runner(func(w *world, call recipes.Call) { recipes.Task(w, call, strings.Fields(c.syntax.Scripts)) })
}

func taskFunctions(c *Invocation) effect.Value {
	return c.runner(func(w *world, call recipes.Call) { recipes.Functions(w, call, c.Language) })
}

func taskTable(c *Invocation) effect.Value {
	return c.runner(func(w *world, call recipes.Call) { recipes.Table(w, call, strings.Fields(c.syntax.Tasks)) })
}

// runner performs the call, and then follows its recipes once for each branch that they may take.
func (c *Invocation) runner(follow func(*world, recipes.Call)) effect.Value {
	c.parse()
	t, files := c.Trace, c.values(rules.RoleCodeFile)
	c.Uses = slices.DeleteFunc(c.Uses, func(u Use) bool { return u.Role == rules.RoleCodeFile })
	out := c.Perform()
	call := c.runnerCall(files)
	running := c.Site.Dir + " " + c.Line.Text
	hasRecipes := len(call.Files) > 0 || c.has(rules.RoleName)
	if !hasRecipes && !c.has(rules.RoleCommand) {
		if command := c.trailingCommand(); command != nil { // it may be a wrapper of the same name
			return c.Shell.Exec(c.inner(), command, c.Stdin)
		}
	}
	if !hasRecipes || c.Tags.Has(tagNoScripts) || !t.Start(running) {
		return out
	}
	defer t.Finish(running)
	if goal := slices.IndexFunc(call.Words, isGoal); goal >= 0 && c.hasUnknownGoal(call.Words[goal:]) {
		t.Add(c.Site, effect.Opaque, c.Site.Span, nil)
	}
	w := &world{Invocation: c, at: c.inner(), named: len(files) > 0}
	w.at.Tags = w.at.Tags.With(effect.Recipe)
	for ; w.branch <= w.lastBranch && t.Spend(c.Site, trace.Walking(len(c.Line.Text))); w.branch++ {
		follow(w, call)
	}
	return effect.Unknown(t.Gather(c.Site, append(w.printed, out.From...))...)
}

func isGoal(word effect.Value) bool { return !strings.Contains(word.Text, "=") }

// hasUnknownGoal looks at the words from the first goal on. The others may be its arguments.
func (c *Invocation) hasUnknownGoal(words []effect.Value) bool {
	if !c.Tags.Has(tagOnlyGoals) {
		words = words[:1]
	}
	return slices.ContainsFunc(words, func(word effect.Value) bool { return isGoal(word) && !word.Known() })
}

// runnerCall returns the runner's words and files: those given, or the first that it would find.
func (c *Invocation) runnerCall(files []effect.Value) recipes.Call {
	call := recipes.Call{Dir: c.Site.Dir, Stays: c.Tags.Has(tagStays), DryRun: c.Tags.Has(tagPrintsRecipes)}
	call.Words = c.values(rules.RoleArgs, rules.RoleGuess, rules.RoleCommand)
	if dashes := slices.IndexFunc(c.args, func(arg effect.Value) bool { return arg.Text == "--" }); dashes >= 0 {
		goals := max(len(call.Words)-len(c.args[dashes+1:]), 0)
		call.Words, call.Passed = call.Words[:goals], call.Words[goals:]
	}
	if len(files) == 0 {
		call.Files = c.runnerFiles()
	}
	for _, file := range files {
		call.Files = append(call.Files, file.Text)
	}
	return call
}

func (c *Invocation) runnerFiles() []string {
	dir := c.Site.Dir
	if c.Tags.Has(tagFromHome) {
		dir = c.Trace.Env.Home
	}
	for ; ; dir = path.Dir(dir) {
		for name := range strings.FieldsSeq(c.syntax.Scripts) {
			if file := trace.Abs(dir, name); c.Trace.Holds(c.Site, file) {
				return []string{file}
			}
		}
		if !c.Tags.Has(tagSearchesUp) || dir == path.Dir(dir) {
			return nil
		}
	}
}
