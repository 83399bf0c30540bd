package programs

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/code/makefile"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// makeRecipes is for make. It also walks the recipes of its goals.
func makeRecipes(c *Invocation) effect.Value {
	c.parse()
	var (
		files, inline = c.values(rules.RoleCodeFile), c.values(rules.RoleName)
		goals         []string
		settings      []effect.Value
	)
	for _, operand := range c.values(rules.RoleGuess) {
		if strings.Contains(operand.Text, "=") {
			settings = append(settings, operand)
		} else if strings.Trim(operand.Text, "0123456789.") != "" { // a number belongs to -j or -l
			goals = append(goals, operand.Text)
		}
	}
	out := c.Perform()
	t, world := c.Trace, &makeWorld{Invocation: c, at: c.inner()}
	if len(inline) == 0 {
		world.at.Tags = world.at.Tags.With(effect.Recipe)
	}
	if len(files) == 0 {
		names := strings.Fields(c.syntax.Scripts)
		if i := slices.IndexFunc(names, func(name string) bool { return t.Holds(c.Site, name) }); i >= 0 {
			files = []effect.Value{effect.Literal(names[i])}
		}
	}
	running := c.Site.Dir + " " + c.Line.Text
	if len(files)+len(inline) == 0 || !t.Start(running) {
		return out
	}
	defer t.Finish(running)
	if slices.ContainsFunc(goals, func(goal string) bool { return strings.Contains(goal, effect.Hole) }) {
		t.Add(c.Site, effect.Opaque, c.Site.Span, nil)
	}
	for branch, forks := 0, 0; branch <= forks && t.Spend(c.Site, trace.Walking(len(c.Line.Text))); branch++ {
		file := makefile.New(world, branch)
		file.Override("CURDIR", effect.Literal(c.Site.Dir))
		file.Override("MAKECMDGOALS", effect.Literal(strings.Join(goals, " ")))
		for _, setting := range settings {
			name, value, _ := strings.Cut(setting.Text, "=")
			file.Override(strings.TrimRight(name, ":+"), setting.WithText(value))
		}
		for _, text := range inline {
			file.Parse(text)
		}
		for _, name := range files {
			world.load(name, file.Parse)
		}
		file.Build(goals, c.Tags.Has(tagPrintsRecipes))
		forks = max(forks, file.Forks)
	}
	return effect.Unknown(t.Gather(c.Site, append(world.printed, out.From...))...)
}

// makeWorld is the [makefile.World] of one call.
type makeWorld struct {
	*Invocation
	at      trace.Site
	printed []int
}

func (w *makeWorld) Run(command effect.Value) effect.Value {
	if !w.Trace.Spend(w.at, trace.Walking(0)) {
		return effect.Unknown(command.From...)
	}
	if command.Known() {
		command.From = nil // whatever else was expanded, none of it is in this command
	}
	out := Evaluate(w.Trace, w.at, command, func(text effect.Value) effect.Value { return w.Shell.Script(w.at, text, nil, w.Stdin) })
	w.printed = append(w.printed, out.From...)
	return out
}

func (w *makeWorld) Include(name string, parse func(effect.Value)) {
	for _, file := range w.Trace.Matches(w.at, trace.Abs(w.at.Dir, name)) {
		if w.Trace.Holds(w.at, file) {
			w.load(effect.Literal(file), parse)
		}
	}
}

func (w *makeWorld) Built(target string) bool {
	return !w.Tags.Has(tagRebuilds) && w.Trace.OnDisk(w.at, target)
}

// load parses a makefile. One that the call itself supplies is held to the standard of any other command.
func (w *makeWorld) load(name effect.Value, parse func(effect.Value)) {
	content := Content(w.Trace, w.Site, name, w.Stdin)
	if content.File == "" {
		w.at.Tags = w.at.Tags.Without(effect.Recipe)
	}
	Evaluate(w.Trace, w.Site, content, func(text effect.Value) effect.Value {
		w.Within(len(text.Text), func() { parse(text) })
		return effect.Value{}
	})
}

// Getenv leaves a secret to the shell, so that it counts only where a command uses it.
func (w *makeWorld) Getenv(name string) effect.Value {
	t := w.Trace
	if value, set := w.Shell.Getenv(name); set {
		return value
	}
	for _, key := range [...]string{"make " + name, name} {
		if value, assumed := t.Assumed(key); assumed {
			return value
		}
	}
	if t.Rules.VariableTags(name).Has(effect.Secret) {
		return effect.Literal("${" + name + "}")
	}
	if name == "HOME" {
		return effect.Literal(t.Env.Home)
	}
	return effect.Value{}
}

func (w *makeWorld) Within(work int, body func()) {
	if w.Trace.Spend(w.at, trace.Cost(work)) && w.Trace.Enter(w.at) {
		defer w.Trace.Leave()
		body()
	}
}
