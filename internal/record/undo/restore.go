package undo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/oasis-rules/oasis/i18n"
)

// partName is where a file is put together before it takes its place. It is
// always the same, so a restore clears away what a killed one has left.
const partName = ".oasis-undo.part"

// Restore carries out a plan, after saving what that replaces. It returns the
// id of that copy, or "". It changes nothing if it would have to replace a file
// for which isSecret holds, since those are never copied.
func (s *Store) Restore(c *Copy, steps []Step, isSecret func(path string) bool) (replaced string, err error) {
	err = s.locked(context.Background(), func() error {
		for i := range steps {
			if steps[i].Kind != File {
				continue
			}
			if err := s.WriteContent(io.Discard, &steps[i].Entry); err != nil {
				return err
			}
		}
		if replaced, err = s.saveReplaced(c, steps, isSecret); err != nil {
			return err
		}
		return s.putBack(steps)
	})
	return replaced, err
}

// saveReplaced may overfill the store: the owner must be able to restore from a full one.
func (s *Store) saveReplaced(undone *Copy, steps []Step, isSecret func(string) bool) (string, error) {
	items, err := replacedBy(steps, isSecret)
	if err != nil || len(items) == 0 {
		return "", err
	}
	b := batch{Store: s}
	c := s.newCopy(Call{Workspace: undone.Workspace, Undid: undone.ID})
	if c.Entries, err = b.saveAll(context.Background(), items); err != nil {
		return "", err
	}
	if err := b.commit(c); err != nil {
		return "", err
	}
	u := s.readUsage()
	u.size += b.added.Load()
	return c.ID, s.writeUsage(u)
}

// replacedBy lists what is in the steps' places now, which may not be what was there when they were planned.
func replacedBy(steps []Step, isSecret func(string) bool) (items []Item, err error) {
	disk := newSurvey()
	add := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && isSecret(name) {
			return i18n.Msg("undo.secret_in_the_way", "path", Name(name).String())
		}
		items = append(items, Item{Path: name})
		return err
	}
	for _, step := range steps {
		switch over := disk.at(step.To).Kind; {
		case over == Missing:
		case over == Folder && step.Kind == Folder:
			items = append(items, Item{Path: step.To})
		default:
			if err := filepath.WalkDir(step.To, add); err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}

// putBack sets folders' modes last, since a mode may forbid filling the folder.
func (s *Store) putBack(steps []Step) error {
	for i := range steps {
		step := &steps[i]
		err := inFolder(filepath.Dir(step.To), func(dir *os.Root) error { return s.put(dir, step) })
		if err != nil {
			return i18n.Msg("undo.stopped", "path", Name(step.To).String(), "cause", err)
		}
	}
	for _, step := range slices.Backward(steps) {
		if step.Kind != Folder {
			continue
		}
		if err := inFolder(step.To, func(dir *os.Root) error { return setAccess(dir, ".", &step.Entry) }); err != nil {
			return i18n.Msg("undo.stopped", "path", Name(step.To).String(), "cause", err)
		}
	}
	return nil
}

// inFolder runs body in a folder, which it makes if need be. It fails if the way there leads through a link.
func inFolder(name string, body func(*os.Root) error) error {
	if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		err = inFolder(filepath.Dir(name), func(dir *os.Root) error { return dir.Mkdir(filepath.Base(name), 0o755) })
		if err != nil {
			return err
		}
	}
	dir, err := os.OpenRoot(name)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	// Checked after opening, so that a link which appears meanwhile changes nothing.
	resolved, linkErr := filepath.EvalSymlinks(name)
	named, namedErr := os.Lstat(name)
	opened, openedErr := dir.Stat(".")
	if err := cmp.Or(linkErr, namedErr, openedErr); err != nil {
		return err
	}
	if resolved != name || !os.SameFile(named, opened) {
		return i18n.Msg("undo.in_the_way", "path", Name(name).String())
	}
	return body(dir)
}

// put replaces whatever has the step's name in dir, a link included, and never writes into it.
func (s *Store) put(dir *os.Root, step *Step) error {
	name := filepath.Base(step.To)
	info, err := dir.Lstat(name)
	overFolder := err == nil && info.IsDir()
	if step.Kind == Folder && overFolder {
		return nil
	}
	if step.Kind == Folder {
		if err := dir.RemoveAll(name); err != nil {
			return err
		}
		return dir.Mkdir(name, 0o700)
	}
	_ = dir.Remove(partName) // seldom there
	err = s.makePart(dir, &step.Entry)
	if err == nil && step.Kind == File && step.Over == Missing {
		// A file that replaces another stays new, so that builds notice it.
		err = dir.Chtimes(partName, time.Time{}, time.Unix(0, step.ModTime))
	}
	if err == nil && overFolder {
		err = dir.RemoveAll(name)
	}
	if err != nil {
		_ = dir.Remove(partName) // the first failure is the one to report
		return err
	}
	return dir.Rename(partName, name)
}

func (s *Store) makePart(dir *os.Root, e *Entry) error {
	if e.Kind == Link {
		return dir.Symlink(string(e.Link), partName)
	}
	file, err := dir.OpenFile(partName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(s.WriteContent(file, e), file.Close()); err != nil {
		return err
	}
	return setAccess(dir, partName, e)
}

// setAccess gives back the mode, and the owner and group as far as this user may.
func setAccess(dir *os.Root, name string, e *Entry) error {
	mode := e.Mode
	if dir.Lchown(name, e.UID, e.GID) != nil && e.Kind == File {
		mode &^= fs.ModeSetuid | fs.ModeSetgid // it would run as someone else than it did
	}
	return dir.Chmod(name, mode)
}
