package undo

import (
	"path/filepath"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
)

// Change is a copy, seen against what has happened since.
type Change struct {
	*Copy
	// Lost is the entries that restoring would bring back.
	Lost []Entry
	// Made is false if the call changed nothing, as when it was declined, or if it has been undone.
	Made bool
}

// Changes returns the copies whose calls changed something, newest first.
func (s *Store) Changes() ([]Change, error) {
	all, err := s.compare()
	return slices.DeleteFunc(all, func(c Change) bool { return !c.Made }), err
}

// Change returns one copy, whether or not its call changed anything.
func (s *Store) Change(id string) (Change, error) {
	all, err := s.compare()
	if err != nil {
		return Change{}, err
	}
	if i := slices.IndexFunc(all, func(c Change) bool { return c.ID == id }); i >= 0 {
		return all[i], nil
	}
	return Change{}, i18n.Msg("undo.unknown", "id", Name(id).String())
}

// compare tells what each call changed from the next state that is known of
// each path: the one in a later copy, or else the one on disk.
func (s *Store) compare() (changes []Change, err error) {
	all, err := s.read()
	disk, later := newSurvey(), map[Name]State{}
	for _, c := range all {
		if s.now().Sub(c.Time) > MaxAge {
			break
		}
		change := Change{Copy: c}
		for _, e := range c.Entries {
			untouched := later[e.Path] == e.State
			later[e.Path] = e.State
			if spared := untouched && e.Unsure; spared || !disk.lacks(&e) {
				continue
			}
			change.Lost = append(change.Lost, e)
			change.Made = change.Made || !untouched
		}
		changes = append(changes, change)
	}
	return changes, err
}

// survey looks at each path on disk once, and never through a link.
type survey map[string]*State

func newSurvey() survey { return survey{"/": {Kind: Folder}} }

// at returns what is at a path, without a file's sum. What cannot be seen is Special.
func (v survey) at(name string) *State {
	if v[name] != nil {
		return v[name]
	}
	v[name] = &State{Kind: Missing}
	if v.at(filepath.Dir(name)).Kind == Folder {
		e, err := look(name)
		if err != nil {
			e.Kind = Special
		}
		v[name] = &e.State
	}
	return v[name]
}

// has reports whether a path is in the given state.
func (v survey) has(name string, want State) bool {
	now := v.at(name)
	if now.Kind == File && now.Size == want.Size && now.Sum == "" {
		now.Sum, _ = sumOf(name) // a file that cannot be read counts as changed
	}
	return *now == want
}

// lacks reports whether an entry is lost, in a way that its call could have caused.
func (v survey) lacks(e *Entry) bool {
	if e.IfGone {
		return v.at(string(e.Path)).Kind == Missing
	}
	return !v.has(string(e.Path), e.State)
}
