package undo

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
)

// Step is one thing that a restore does.
type Step struct {
	Entry
	// To is where the entry goes.
	To string
	// Over is the kind of what is there now.
	Over Kind
}

// Plan returns the steps that bring back what a change lost: in place or, if
// dir is not empty, under that folder. Each folder comes before what it holds.
func (c *Change) Plan(dir string) (steps []Step, err error) {
	entries, place := c.Lost, func(name Name) string { return string(name) }
	if dir != "" {
		if dir, err = realPath(dir); err != nil {
			return nil, err
		}
		base := c.base()
		entries = c.whole()
		place = func(name Name) string { return filepath.Join(dir, strings.TrimPrefix(string(name), base)) }
	}
	disk, folders := newSurvey(), map[string]bool{}
	for _, e := range entries {
		step := Step{Entry: e, To: place(e.Path)}
		if disk.has(step.To, e.State) {
			continue
		}
		if blocker := disk.inTheWay(step.To, folders); blocker != "" {
			return nil, i18n.Msg("undo.in_the_way", "path", Name(blocker).String())
		}
		step.Over, folders[step.To] = disk.at(step.To).Kind, e.Kind == Folder
		steps = append(steps, step)
	}
	return steps, nil
}

// whole returns what the call lost, and all that it was sure to touch.
func (c *Change) whole() []Entry {
	lost := map[Name]bool{}
	for _, e := range c.Lost {
		lost[e.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e Entry) bool { return e.Unsure && !lost[e.Path] })
}

// base returns the folder that paths are taken from when they are restored
// elsewhere: the workspace, or else the nearest folder that holds them all.
func (c *Copy) base() string {
	holdsAll := func(dir string) bool {
		isOutside := func(e Entry) bool { return !strings.HasPrefix(string(e.Path), dir+"/") }
		return !slices.ContainsFunc(c.Entries, isOutside)
	}
	if workspace := string(c.Workspace); workspace != "" && holdsAll(workspace) {
		return workspace
	}
	dir := filepath.Dir(string(c.Entries[0].Path))
	for dir != "/" && !holdsAll(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// realPath follows the links in a path that need not exist yet.
func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	parent, err := realPath(filepath.Dir(name))
	return filepath.Join(parent, filepath.Base(name)), err
}

// inTheWay returns a path that keeps name from being restored: something that cannot be
// saved, or a link or file where a folder above name should be and will not be put back.
func (v survey) inTheWay(name string, restored map[string]bool) string {
	if v.at(name).Kind == Special {
		return name
	}
	for dir := filepath.Dir(name); !restored[dir]; dir = filepath.Dir(dir) {
		if kind := v.at(dir).Kind; kind == Folder {
			break
		} else if kind != Missing {
			return dir
		}
	}
	return ""
}
