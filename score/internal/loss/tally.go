package loss

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// The most that is saved on a guess, and the most files that a question names.
const (
	maxGuessedFiles = 2000
	maxGuessedBytes = 32 << 20
	maxNamed        = 3
)

// certainty is how well it is known that a call picks a file.
type certainty int

const (
	sure     certainty = iota
	possible           // it depends on a test that cannot be made here
	guessed            // the file is only near the call's path: saved if that is cheap, and never asked about
)

// fate is what happens to a file.
type fate struct {
	certainty
	deleted bool // rather than overwritten
	whole   bool // a folder goes with all that it holds
}

// amount counts saved files, links and folders.
type amount struct {
	files, folders int
	bytes          int64
}

func (a *amount) add(info fs.FileInfo) {
	if info.IsDir() {
		a.folders++
		return
	}
	a.files++
	a.bytes += info.Size()
}

// finder collects what one call loses.
type finder struct {
	disk
	Report
	tool      string
	notesOnly bool
	cause     int // the effect that is being followed

	index            map[string]int // into Files
	counted, guesses amount
	moves            []move
	origins          map[string]string // the first name of each move's destination
	searches         []searched
	// leftOut has the folders that have been judged, and whether nothing in them is saved.
	leftOut map[string]bool
}

func (f *finder) stopped() bool { return f.TooMuch != nil || f.exhausted() }

// wants reports whether there is still a point in looking for files of this fate.
func (f *finder) wants(how fate) bool {
	if how.certainty == guessed && f.notesOnly {
		return false
	}
	if how.certainty == guessed {
		// A guess must not use up the steps, which would be a question.
		return f.guesses.files+f.guesses.folders < maxGuessedFiles && f.steps < maxSteps/4
	}
	return !f.stopped()
}

// destroy adds a path that is deleted or overwritten.
func (f *finder) destroy(name string, how fate) {
	if how.deleted {
		f.lose(name, how)
	} else {
		f.overwrite(name, how)
	}
}

// overwrite adds a link and its target: some programs replace the one, and some write into the other.
func (f *finder) overwrite(name string, how fate) {
	info := f.lose(name, how)
	if info != nil && info.Mode().Type() == fs.ModeSymlink {
		f.lose(f.followed("/", name), fate{certainty: how.certainty})
	}
}

// lose adds what is at a path, unless it is not worth saving, and returns what it found there.
func (f *finder) lose(name string, how fate) fs.FileInfo {
	if !f.wants(how) {
		return nil
	}
	info := f.stat(name)
	switch {
	case info == nil:
	case info.IsDir():
		f.loseFolder(name, info, how)
	case info.Mode().IsRegular(), info.Mode().Type() == fs.ModeSymlink:
		f.loseFile(name, info, how)
	}
	return info
}

func (f *finder) loseFolder(name string, info fs.FileInfo, how fate) {
	if !how.deleted && !how.whole {
		return // writing to a folder fails
	}
	if f.isLeftOut(name) {
		return
	}
	if how.deleted {
		f.add(name, info, how)
	}
	if !how.whole {
		return
	}
	for _, entry := range f.list(name) {
		if entry.Name() != ".git" || how.certainty != guessed {
			f.lose(path.Join(name, entry.Name()), how)
		}
	}
}

func (f *finder) loseFile(name string, info fs.FileInfo, how fate) {
	if f.isLeftOut(path.Dir(name)) || f.isRebuilt(name, false) {
		return
	}
	tags := f.TagsOf(name)
	if tags.Has(effect.Memory) && how.deleted && how.certainty != guessed {
		f.noteMemory(name, info)
	}
	switch {
	case isScratch(tags):
	case !tags.Has(effect.Secret) || !info.Mode().IsRegular():
		f.add(name, info, how)
	case how.certainty != guessed && info.Size() > 0 && len(f.Secrets) < maxNamed:
		f.Secrets = append(f.Secrets, Note{f.cause, name})
	}
}

func (f *finder) noteMemory(name string, info fs.FileInfo) {
	isNamed := f.Effects[f.cause].Tags.Has(effect.Memory)
	if !isNamed && info.Size() >= scrapBytes && len(f.Memories) < maxNamed {
		f.Memories = append(f.Memories, Note{f.cause, name})
	}
}

func (f *finder) add(name string, info fs.FileInfo, how fate) {
	file := File{Path: name, Unsure: how.certainty != sure}
	file.IfGone = file.Unsure && how.deleted
	if i, listed := f.index[name]; listed {
		old := &f.Files[i]
		old.Unsure, old.IfGone = old.Unsure && file.Unsure, old.IfGone && file.IfGone
		return
	}
	switch {
	case how.certainty != guessed:
		f.counted.add(info)
	case f.guesses.bytes+info.Size() <= maxGuessedBytes:
		f.guesses.add(info)
	default:
		return
	}
	f.index[name], f.Files = len(f.Files), append(f.Files, file)
	if max(f.counted.files, f.counted.folders) > MaxFiles {
		f.TooMuch = f.beyond("10,000")
	} else if f.counted.bytes > MaxBytes {
		f.TooMuch = f.beyond("256 MiB")
	}
}

// beyond names the path or program that takes the call past a limit.
func (f *finder) beyond(limit string) *Note {
	e := &f.Effects[f.cause]
	about := e.Program
	if e.Verb.OnPath() {
		about = e.Target
	}
	return &Note{f.cause, about + " (> " + limit + ")"}
}

// isLeftOut reports whether nothing in a folder is saved.
func (f *finder) isLeftOut(dir string) bool {
	if judged, ok := f.leftOut[dir]; ok {
		return judged
	}
	if f.leftOut == nil {
		f.leftOut = map[string]bool{}
	}
	f.leftOut[dir] = f.judgeFolder(dir)
	return f.leftOut[dir]
}

func (f *finder) judgeFolder(dir string) bool {
	env := f.Real()
	switch {
	case !path.IsAbs(dir):
		return true
	case holds(dir, env.Workspace): // wherever a workspace lies, it is someone's work
		return false
	case dir == env.State, slices.Contains([]string{"/dev", "/proc", "/sys"}, dir):
		return true
	case !holds(env.Workspace, dir) && isScratch(f.TagsOf(dir)):
		return true
	}
	return f.isLeftOut(path.Dir(dir)) || f.isRebuilt(dir, true)
}

// holds reports whether name is dir or lies under it.
func holds(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}
