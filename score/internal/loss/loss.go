// Package loss works out, from a call's effects and from what is on disk, the
// files that the call would delete or overwrite. Where it cannot tell which
// files a program picks, it names more rather than fewer.
package loss

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// The most that is saved for one call.
const (
	MaxFiles = 10_000
	MaxBytes = 256 << 20
)

// Tags in the program and tool tables that this package reads.
const (
	tagDiscards     = "discards"
	tagExtracts     = "extracts"
	tagListsFiles   = "lists-files"
	tagMayWriteLast = "may-write-last"
	tagMirrors      = "mirrors"
	tagPatches      = "patches"
	tagPaths        = "paths"
	tagRemoves      = "removes"
	tagSyncs        = "skips-same"
)

// File is a file, link or folder that a call may destroy. A folder stands for itself, without what it holds.
type File struct {
	Path string // with no link on the way to it
	// Unsure is set if the call may leave it alone, and IfGone if it can then only delete it.
	IfGone, Unsure bool
}

// Note is something that the owner should be asked about.
type Note struct {
	Effect int // the cause
	About  string
}

// Report is what a call would lose.
type Report struct {
	// Files is what to save. It is empty if TooMuch is set.
	Files []File
	// TooMuch names the limit that the call is beyond.
	TooMuch *Note
	// Secrets has the first secret files that are lost. Those are never saved.
	Secrets []Note
	// Memories has the first memory files that are deleted by a call which does not name them.
	Memories []Note
}

// Find returns what a call of the named tool would lose. With notesOnly, Files is not needed. It then
// makes no guesses, and leaves out the trees outside the workspace, whose loss asks in any case.
func Find(t *trace.Trace, tool string, notesOnly bool) Report {
	if t.Env.Files == nil || t.Refused() || !effect.Any(t.Effects, mayDestroy) {
		return Report{}
	}
	f := &finder{disk: disk{Trace: t}, tool: tool, notesOnly: notesOnly, index: map[string]int{}}
	for f.cause = range t.Effects {
		if e := &t.Effects[f.cause]; mayDestroy(e) && !f.skips(e) {
			f.follow(e)
		}
		if f.stopped() {
			f.Files, f.TooMuch = nil, cmp.Or(f.TooMuch, f.beyond("200,000"))
			break
		}
	}
	return f.Report
}

func (f *finder) skips(e *effect.Effect) bool {
	isMany := e.Tags.HasAny(effect.Recursive, effect.Wildcard) || !isKnown(e.Target)
	return f.notesOnly && e.Tags.Has(effect.Outside) && isMany
}

func mayDestroy(e *effect.Effect) bool {
	if e.Tags.HasAny(effect.Remote, effect.DryRun, effect.Harmless) {
		return false
	}
	switch e.Verb {
	case effect.Delete:
		// A move is followed from its write, and a wipe is never let through.
		isMove := e.Tags.Has(effect.Moved) && !e.Tags.Has(tagRemoves)
		return !isMove && !e.Tags.HasAny(effect.SystemRoot, effect.HomeRoot)
	case effect.Write:
		return overwrites(e)
	case effect.Read:
		return e.Program == "rmdir"
	case effect.Run:
		return e.Tags.HasAny(tagDiscards, tagPaths, tagExtracts, tagPatches) || aborts(e) || namesOutput(e)
	}
	return false
}

func overwrites(e *effect.Effect) bool {
	keepsOld := e.Tags.HasAny(effect.Append, effect.Permissions, effect.New)
	return e.Verb == effect.Write && !keepsOld && !e.Tags.HasAny(effect.Remote, effect.Harmless)
}

// follow adds what one effect destroys.
func (f *finder) follow(e *effect.Effect) {
	switch {
	case e.Verb == effect.Delete:
		f.deleted(e)
	case e.Verb == effect.Write:
		f.written(e)
	case e.Verb == effect.Read:
		f.named(e, fate{certainty: guessed, deleted: true}) // rmdir takes only what is empty
	case namesOutput(e):
		f.guessOutputs(f.command(f.cause))
	case e.Tags.Has(tagExtracts):
		f.extracted(f.command(f.cause))
	case e.Tags.Has(tagPatches):
		for _, section := range f.sections(f.cause) {
			f.overwrite(section.file, fate{})
		}
	default:
		f.discarded(f.command(f.cause))
	}
}

func (f *finder) deleted(e *effect.Effect) {
	isMirror := func(next *effect.Effect) bool { return next.Verb == effect.Write && next.Tags.Has(tagMirrors) }
	if next := f.cause + 1; next < len(f.Effects) && isMirror(&f.Effects[next]) {
		return // the mirror's write tells what goes
	}
	if to := f.toolsDestination(e); to != "" {
		f.move(e.Target, to)
		return
	}
	// A file tool is not asked whether it takes a whole folder.
	f.named(e, fate{deleted: true, whole: e.Tags.HasAny(effect.Recursive, tagRemoves) || e.Program == f.tool})
}

// relinked adds a link to a folder that is given to ln last. With -n it is replaced, where the effect goes inside.
func (f *finder) relinked(c *command) {
	if c.count("n")+c.count("h") == 0 && !slices.Contains(c.args, "--no-dereference") {
		return
	}
	name := f.placed(c.dir, c.args[len(c.args)-1])
	if info := f.stat(name); info != nil && info.Mode().Type() == fs.ModeSymlink {
		f.lose(name, fate{})
	}
}

func (f *finder) written(e *effect.Effect) {
	if e.Tags.Has(effect.NamesOnly) {
		f.relinked(f.command(f.cause))
	}
	if link := f.LinkOf(f.cause); link != "" {
		f.lose(link, fate{})
		if e.Tags.Has(effect.NamesOnly) {
			return // one link takes another's place
		}
	}
	if source := f.sourceOf(e); source != nil {
		f.copied(source, e)
		return
	}
	// A name that is made up at run time, as from the date, is taken to be new.
	if isKnown(e.Target) || e.Tags.Has(effect.Exists) || f.standsForMany(e) {
		f.named(e, fate{})
	}
}

// standsForMany reports whether an effect's target is a glob, or what a search finds.
func (f *finder) standsForMany(e *effect.Effect) bool {
	return f.isGlob(e) || f.searchBehind(e) != nil
}

// isGlob reports whether an effect's target is a glob, or lies in a folder that is one.
func (f *finder) isGlob(e *effect.Effect) bool {
	inGlob := strings.ContainsAny(e.Dir, wildcards) && f.stat(e.Dir) == nil
	return e.Tags.Has(effect.Wildcard) || inGlob
}

// anyName is how the tracer writes some of a folder's names, as !(keep) or fd picks them.
const anyName = effect.Hole + "*"

// named adds the files that an effect's target stands for.
func (f *finder) named(e *effect.Effect, how fate) {
	f.movedEarlier(e.Target, how)
	if search := f.searchBehind(e); search != nil {
		f.found(search, e, how)
		return
	}
	target := e.Target
	if strings.HasPrefix(target, anyName) {
		target = f.command(f.cause).dir + "/" + target
	} else if e.Tags.Has(effect.Unresolved) {
		f.guessFromInput(e, how)
		return
	}
	if !isKnown(target) && isScratch(e.Tags) {
		return
	}
	if !isKnown(target) {
		how.certainty, how.whole = guessed, how.whole || path.Base(e.Target) == anyName
	}
	isGlob := f.isGlob(e)
	if isGlob && e.Program == f.tool {
		isGlob = f.stat(e.Target) == nil // a file tool takes app/[id] as it stands
	}
	for _, name := range f.expand(target, isGlob) {
		f.destroy(name, how)
	}
}

func isKnown(name string) bool { return !strings.Contains(name, effect.Hole) }

// isScratch reports whether a path lies in a temp folder, apart from the workspace.
func isScratch(tags effect.Tags) bool {
	return tags.Has(effect.Temp) && !tags.HasAny(effect.Workspace, effect.WorkspaceRoot, effect.Outside)
}
