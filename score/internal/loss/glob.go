package loss

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

const (
	wildcards = "*?["
	maxPath   = 4096
)

// matcher returns a test for a shell pattern, in which * also takes slashes. An effect does not say which
// characters were quoted, so the pattern's own text fits too, as the folder in app/[id]/*.tsx must.
func matcher(glob string, foldCase bool) func(string) bool {
	mode := pattern.EntireString
	if foldCase {
		mode |= pattern.NoGlobCase
	}
	source, err := pattern.Regexp(strings.ReplaceAll(glob, effect.Hole, "*"), mode)
	if err == nil {
		if compiled, err := regexp.Compile(source); err == nil {
			return func(name string) bool { return name == glob || compiled.MatchString(name) }
		}
	}
	// What is no pattern holds a quoted [, or a byte that is not UTF-8.
	plain := strings.ReplaceAll(glob, "[", `\[`)
	return func(name string) bool {
		fits, _ := path.Match(plain, name)
		return fits
	}
}

// expand returns the paths that a target stands for. An unknown part stands for any name.
func (d *disk) expand(target string, isGlob bool) []string {
	if !isGlob && isKnown(target) {
		return []string{target}
	}
	if !path.IsAbs(target) || len(target) > maxPath {
		return nil
	}
	found, parts := []string{"/"}, strings.Split(target[1:], "/")
	for i, part := range parts {
		isLast := i == len(parts)-1
		if part == "**" {
			found = d.below(found, isLast)
		} else {
			found = d.inside(found, part)
		}
		if !isLast {
			found = d.folders(found)
		}
	}
	return found
}

// inside returns what one part of a glob names in each of the folders.
func (d *disk) inside(dirs []string, part string) (found []string) {
	if !strings.ContainsAny(part, wildcards+effect.Hole) {
		for _, dir := range dirs {
			found = append(found, path.Join(dir, part))
		}
		return found
	}
	if len(dirs) == 0 || !d.step(10+len(part)) {
		return nil
	}
	fits := matcher(part, false)
	takesHidden := part[0] == '.' || strings.HasPrefix(part, effect.Hole) || d.matchesDots()
	for _, dir := range dirs {
		for _, entry := range d.list(dir) {
			name := entry.Name()
			if visible := name[0] != '.' || takesHidden; visible && fits(name) {
				found = append(found, path.Join(dir, name))
			}
		}
	}
	return found
}

// below returns the folders and those under them, which ** stands for. At a glob's end it stands for all they hold.
func (d *disk) below(dirs []string, atEnd bool) (found []string) {
	for pending := slices.Clone(dirs); len(pending) > 0 && !d.exhausted(); pending = pending[1:] {
		if !atEnd {
			found = append(found, pending[0])
		}
		for _, entry := range d.list(pending[0]) {
			name := path.Join(pending[0], entry.Name())
			if entry.Name()[0] == '.' && !d.matchesDots() {
				continue
			}
			if atEnd {
				found = append(found, name)
			}
			if entry.IsDir() && !d.isRebuilt(name, true) {
				pending = append(pending, name)
			}
		}
	}
	return found
}

// folders returns the folders that the paths are or lead to.
func (d *disk) folders(names []string) (dirs []string) {
	for _, name := range names {
		info := d.stat(name)
		if info != nil && info.Mode().Type() == fs.ModeSymlink {
			name = d.followed("/", name)
			info = d.stat(name)
		}
		if info != nil && info.IsDir() {
			dirs = append(dirs, name)
		}
	}
	return dirs
}

func (d *disk) matchesDots() bool {
	if d.dotsMatch == nil {
		d.dotsMatch = new(effect.Any(d.Effects, func(e *effect.Effect) bool {
			return e.Verb == effect.Run && e.Program == "shopt" && strings.Contains(e.Target, "dotglob")
		}))
	}
	return *d.dotsMatch
}

// reaches reports whether a glob names a path or, if whole is set, a folder above it.
func reaches(glob, name string, whole bool) bool {
	globs, names := strings.Split(glob, "/"), strings.Split(name, "/")
	if len(globs) > len(names) {
		return false
	}
	for i, part := range globs {
		if fits, _ := path.Match(part, names[i]); !fits && part != names[i] {
			return false
		}
	}
	return whole || len(globs) == len(names)
}
