package loss

import (
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// maxList is the size up to which a file is read as a list of names.
const maxList = 256 << 10

// guessFromInput covers a name that another command prints, as in `grep -rl old src | xargs sed -i …`.
// The files are likely among those that were read, listed or named on the way.
func (f *finder) guessFromInput(e *effect.Effect, how fate) {
	how.certainty = guessed
	if !f.wants(how) {
		return
	}
	dir := f.command(f.cause).dir
	for _, i := range f.upstream(e) {
		source := &f.Effects[i]
		switch {
		case source.Tags.HasAny(effect.Remote, effect.Unresolved, effect.Guessed):
		case source.Verb == effect.Read:
			f.guessFromRead(source, dir, how)
		case source.Verb == effect.Run && f.listsItsFolder(source):
			how.whole = true
			f.lose(f.command(i).dir, how)
		}
	}
}

func (f *finder) guessFromRead(read *effect.Effect, dir string, how fate) {
	how.whole = true
	isGlob := read.Tags.Has(effect.Wildcard)
	for _, name := range f.expand(read.Target, isGlob) {
		f.lose(name, how)
	}
	if isGlob || read.Tags.HasAny(effect.NamesOnly, effect.Secret) || !path.IsAbs(dir) {
		return
	}
	for line := range strings.Lines(f.read(read.Target, maxList)) {
		if name := strings.TrimSpace(line); name != "" && len(name) < maxPath && f.wants(how) {
			f.lose(f.placed(dir, name), how)
		}
	}
}

// listsItsFolder reports whether a command prints names from its working folder, having been given no other.
func (d *disk) listsItsFolder(run *effect.Effect) bool {
	if isGit(run) {
		return true
	}
	readsPath := func(i int) bool { return d.Effects[i].Verb == effect.Read }
	return run.Tags.Has(tagListsFiles) && !slices.ContainsFunc(run.From, readsPath)
}

// outputFlags is how most programs are told which file to write.
var outputFlags = []string{"-o", "--output", "--out"}

// namesOutput reports whether a program may write a file that its effects do not show as written.
func namesOutput(run *effect.Effect) bool {
	if run.Tags.Has(tagMayWriteLast) {
		return true
	}
	return run.Tags.Has(effect.Unlisted) && slices.ContainsFunc(run.Args, func(arg effect.Value) bool {
		name, _, _ := strings.Cut(arg.Text, "=")
		return slices.Contains(outputFlags, name)
	})
}

func (f *finder) guessOutputs(c *command) {
	names := c.values(outputFlags...)
	if c.Tags.Has(tagMayWriteLast) {
		names = c.args[max(len(c.args)-1, 0):]
	}
	for _, name := range names {
		if isKnown(name) && path.IsAbs(c.dir) {
			f.overwrite(f.placed(c.dir, name), fate{certainty: guessed})
		}
	}
}
