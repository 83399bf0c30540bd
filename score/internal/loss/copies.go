package loss

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// move is a file or folder that the call has given another name by now.
type move struct{ from, to string }

// sourceOf returns the read or fetch that a write copies, or nil if it is no copy.
func (d *disk) sourceOf(write *effect.Effect) *effect.Effect {
	for _, i := range write.From {
		source := &d.Effects[i]
		takes := source.Verb == effect.Read || source.Verb == effect.Fetch
		if takes && source.Program == write.Program && source.Span == write.Span {
			return source
		}
	}
	return nil
}

// transfer is one copy, move or sync.
type transfer struct {
	*finder
	mirrors, skipsSame bool
	excluded           ignoreRules
}

// copied adds what a copy or move lands on.
func (f *finder) copied(source, write *effect.Effect) {
	t := transfer{finder: f, mirrors: write.Tags.Has(tagMirrors), skipsSame: write.Tags.Has(tagSyncs)}
	if write.Tags.HasAny(tagMirrors, tagSyncs) {
		t.excluded = excludedBy(f.command(f.cause), write.Target)
	}
	f.movedEarlier(write.Target, fate{})
	isOne := !source.Tags.Has(effect.Wildcard) && f.searchBehind(source) == nil
	if isOne && f.standsForMany(write) { // in a loop, as in mv new "$f"
		f.named(write, fate{certainty: possible})
	}
	if source.Verb == effect.Fetch || isOne {
		from := source.Target
		if source.Tags.Has(effect.Moved) {
			from = f.movedName(source)
		}
		t.land(from, write.Target, source.Tags.Has(effect.Moved))
		return
	}
	// The write's last part stands for each source's own name.
	dest := path.Dir(write.Target)
	if strings.ContainsAny(dest, wildcards) && !f.isFolder(dest) { // in a loop, as in mv "$f.new" "$f"
		for _, name := range f.expand(dest, true) {
			f.overwrite(name, fate{certainty: guessed})
		}
		return
	}
	if !isKnown(dest) { // as in "${f%.bak}"
		t.guessLanding(dest)
		return
	}
	sources, all := f.sources(source)
	if !all {
		t.guessLanding(path.Join(dest, effect.Hole))
	}
	mayBeFile := len(sources) == 1 || f.stat(dest) != nil
	if mayBeFile && !f.isFolder(dest) {
		for _, from := range sources { // a loop lands each on the one before
			t.land(from, dest, source.Tags.Has(effect.Moved))
		}
		return
	}
	for _, from := range sources {
		t.land(from, path.Join(dest, path.Base(from)), source.Tags.Has(effect.Moved))
	}
}

// sources returns the paths that a wildcard or a search gives a copy, and whether those are all.
func (f *finder) sources(source *effect.Effect) (names []string, all bool) {
	search := f.searchBehind(source)
	if search == nil {
		return f.expand(source.Target, true), true
	}
	if f.notesOnly && source.Tags.Has(effect.Outside) {
		return nil, false
	}
	all = f.search(search, maxWideSearch, func(name string, _ truth) bool {
		names = append(names, name)
		return false
	})
	return names, all
}

// movedName returns what a move takes away, which is a link where its read names the link's target.
func (f *finder) movedName(source *effect.Effect) string {
	if e := &f.Effects[f.cause-1]; e.Verb == effect.Delete && e.Span == source.Span {
		return e.Target
	}
	return source.Target
}

func excludedBy(c *command, dest string) (rules ignoreRules) {
	if len(c.values("--include", "--filter")) > 0 || slices.Contains(c.args, "--delete-excluded") {
		return nil
	}
	for _, glob := range c.values("--exclude") {
		rules = rules.with(dest, glob)
	}
	return rules
}

func (t *transfer) land(from, to string, moves bool) {
	if !isKnown(to) {
		t.guessLanding(to)
		return
	}
	if moves {
		t.move(from, to)
	}
	t.overlay(from, to)
}

// guessLanding covers a copy of files with unknown names into a known folder.
func (t *transfer) guessLanding(to string) {
	if dir := path.Dir(to); isKnown(dir) && path.Base(to) == effect.Hole && !t.isLeftOut(dir) {
		for _, name := range t.expand(to, true) {
			t.overwrite(name, fate{certainty: guessed})
		}
	}
}

// overlay adds what is at to, as far as from has something of the same name.
func (t *transfer) overlay(from, to string) {
	old := t.stat(to)
	if old == nil || t.stopped() || t.excluded.ignores(to, old.IsDir()) {
		return
	}
	fresh := t.stat(from)
	switch {
	case !old.IsDir():
		if !t.skipsSame || !looksSame(fresh, old) {
			t.overwrite(to, fate{})
		}
	case t.isLeftOut(to):
	case fresh == nil && t.mirrors: // it is elsewhere, or not made yet
		t.lose(to, fate{certainty: possible, whole: true})
	case fresh == nil:
		t.lose(to, fate{certainty: guessed, whole: true})
	case fresh.IsDir():
		t.overlayFolder(from, to)
	case t.mirrors:
		t.lose(to, fate{deleted: true, whole: true})
	}
}

func (t *transfer) overlayFolder(from, to string) {
	brought := map[string]bool{}
	for _, entry := range t.list(from) {
		brought[entry.Name()] = true
	}
	for _, entry := range t.list(to) {
		name := path.Join(to, entry.Name())
		if brought[entry.Name()] {
			t.overlay(path.Join(from, entry.Name()), name)
		} else if t.mirrors && !t.excluded.ignores(name, entry.IsDir()) {
			t.lose(name, fate{deleted: true, whole: true})
		}
	}
}

func looksSame(a, b fs.FileInfo) bool {
	return a != nil && a.Mode() == b.Mode() && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// move notes a new name. A move loses nothing by itself, but undoing one that lands on a file must bring back both.
func (f *finder) move(from, to string) {
	if info := f.stat(to); info != nil && !info.IsDir() {
		f.lose(from, fate{certainty: guessed, deleted: true})
	}
	if f.origins == nil {
		f.origins = map[string]string{}
	}
	f.origins[to] = cmp.Or(f.origins[from], from)
	f.moves = append(f.moves, move{f.origins[to], to})
}

// movedEarlier adds the files that the call first moves to where it then destroys them.
func (f *finder) movedEarlier(target string, how fate) {
	how.deleted = true
	isGlob, cost := strings.ContainsAny(target, wildcards), len(f.moves)/1024
	if isGlob {
		cost = len(f.moves) / 16
	}
	if !f.step(cost) {
		return
	}
	for _, m := range f.moves {
		switch {
		case target == m.to, how.whole && holds(target, m.to), isGlob && reaches(target, m.to, how.whole):
			f.lose(m.from, how)
		case holds(m.to, target):
			for _, name := range f.expand(m.from+target[len(m.to):], isGlob) {
				f.lose(name, how)
			}
		}
	}
}

// toolsDestination returns the path that an unlisted tool writes besides deleting one, as it does to move a file.
func (f *finder) toolsDestination(deletion *effect.Effect) string {
	if !deletion.Tags.Has(effect.Unlisted) || deletion.Program != f.tool {
		return ""
	}
	for i := range f.Effects {
		if e := &f.Effects[i]; f.step(1) && e.Verb == effect.Write && e.Program == f.tool {
			return e.Target
		}
	}
	return ""
}
