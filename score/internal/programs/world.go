package programs

import (
	"cmp"
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/code/recipes"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// world is the [recipes.World] of one call.
type world struct {
	*Invocation
	at      trace.Site
	printed []int
	named   bool // the line names its files

	branch, lastBranch int
}

func (w *world) Run(command recipes.Command) (out effect.Value) {
	t, script := w.Trace, command.Script
	if !t.Spend(w.at, trace.Walking(0)+trace.Finding(len(command.Env))+trace.Making(len(command.Args))) {
		return effect.Unknown(script.From...)
	}
	if script.Known() {
		script.From = nil // whatever else was expanded, none of it is in this command
	}
	run := Invocation{Trace: t, Shell: w.Shell, Site: w.at, Stdin: w.Stdin}
	run.Site.Dir = trace.Folder(w.at.Dir, command.Dir)
	args := append([]effect.Value{effect.Literal("sh")}, command.Args...)
	w.Shell.With(run.Site, command.Env, func() {
		out = Evaluate(t, run.Site, script, func(text effect.Value) effect.Value {
			return run.runText(text, cmp.Or(command.Language, ShellLanguage), args)
		})
	})
	w.printed = append(w.printed, out.From...)
	return out
}

// Load holds a file that the call itself supplies to the standard of any other command.
func (w *world) Load(name string, parse func(string, effect.Value)) {
	t := w.Trace
	files := []string{name}
	if !isStdin(name) && !address.IsURL(name) {
		files = t.MatchesAll(w.at, trace.Abs(w.at.Dir, name))
	}
	for _, file := range files {
		if path.IsAbs(file) && !isStdin(file) && !w.isFile(file) {
			continue
		}
		content := Content(t, w.Site, effect.Literal(file), w.Stdin)
		if content.File == "" {
			w.at.Tags = w.at.Tags.Without(effect.Recipe)
		}
		Evaluate(t, w.Site, content, func(text effect.Value) effect.Value {
			if strings.TrimSpace(text.Text) == effect.Hole {
				w.Unreadable(file)
			}
			w.Within(len(text.Text), func() { parse(trace.Abs(w.at.Dir, file), text) })
			return effect.Value{}
		})
	}
}

// isFile also counts what the call has just unpacked, which cannot be read yet.
func (w *world) isFile(name string) bool {
	if w.Trace.Holds(w.at, name) {
		return !w.Trace.IsFolder(w.at, name)
	}
	return w.named && len(w.Trace.UnpackedFrom(name)) > 0
}

func (w *world) Built(target string) bool {
	return !w.Tags.Has(tagRebuilds) && w.Trace.OnDisk(w.at, target)
}

// Getenv leaves a secret to the shell, so that it counts only where a command uses it.
func (w *world) Getenv(name string) effect.Value {
	t := w.Trace
	if value, set := w.Shell.Getenv(name); set {
		return value
	}
	for _, key := range [...]string{w.syntax.Grammar + " " + name, name} {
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

func (w *world) Takes(branch int) bool {
	w.lastBranch = max(w.lastBranch, branch+1)
	return branch == w.branch
}

func (w *world) Unreadable(what string) { w.Trace.Unreadable(w.at, what) }

func (w *world) Within(size int, body func()) {
	if w.Trace.Spend(w.at, trace.Scanning(size)) && w.Trace.Enter(w.at) {
		defer w.Trace.Leave()
		body()
	}
}
