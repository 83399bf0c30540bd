package trace

import (
	"cmp"
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

const (
	maxLinks = 40   // as the kernel
	maxPath  = 4096 // longer names cannot be opened
)

// Abs returns name as seen from dir, without looking at the disk. A name
// whose start is unknown stays as it is.
func Abs(dir, name string) string {
	return path.Clean(join(dir, name))
}

// Folder is [Abs] for a working folder. Every later path starts with it, so one
// too long to be entered counts as unknown.
func Folder(dir, name string) string {
	if dir = Abs(dir, name); len(dir) > maxPath {
		return effect.Hole
	}
	return dir
}

func join(dir, name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, effect.Hole) {
		return name
	}
	return dir + "/" + name
}

// ExpandHome replaces a leading ~, ~user or $HOME, as file tools do.
func (t *Trace) ExpandHome(name string) string {
	first, _, _ := strings.Cut(name, "/")
	rest := name[len(first):]
	switch {
	case first == "~" || first == "$HOME" || first == "${HOME}":
		return t.Env.Home + rest
	case first == "~root":
		return "/root" + rest
	case strings.HasPrefix(first, "~"):
		return "/home/" + first[1:] + rest
	}
	return name
}

// Resolve returns the path that a tool's argument leads to.
func (t *Trace) Resolve(dir, name string) string {
	return t.resolve(Site{Dir: dir}, t.ExpandHome(name), true)
}

// resolve follows the links in name, both those on disk and those that the
// call made. The last part is followed only if follow is set.
func (t *Trace) resolve(at Site, name string, follow bool) string {
	rest := join(at.Dir, name)
	if !t.mayHaveLinks(at, rest) {
		return path.Clean(rest)
	}
	var (
		done     string
		followed int
		onDisk   = t.seesDisk(at) // done is a folder there
	)
	for rest != "" {
		part, after, more := strings.Cut(rest, "/")
		rest = after
		switch part {
		case "", ".":
			continue
		case "..":
			done, onDisk = parent(done), t.seesDisk(at)
			continue
		}
		next := done + "/" + part
		target := t.linkTarget(at, next, onDisk)
		staysLink := !more && !follow
		tooLong := followed == maxLinks || len(rest) > maxPath
		if target == "" || staysLink || tooLong {
			done, onDisk = next, onDisk && t.lstat(next) != nil
			continue
		}
		if strings.HasPrefix(target, effect.Hole) {
			return path.Clean(target + "/" + rest)
		}
		if strings.HasPrefix(target, "/") {
			done = ""
		}
		if more {
			target += "/" + rest
		}
		rest, onDisk = target, t.seesDisk(at)
		followed++
	}
	return cmp.Or(done, "/")
}

func parent(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// seesDisk reports whether the paths of a site can be looked up.
func (t *Trace) seesDisk(at Site) bool { return t.root != nil && !at.remote() }

func (t *Trace) mayHaveLinks(at Site, name string) bool {
	if name[0] != '/' || len(name) > maxPath {
		return false
	}
	return t.seesDisk(at) || len(t.links) > 0 || strings.Contains(name, "/proc/")
}

// linkTarget returns where name points, or "" if it is no link.
func (t *Trace) linkTarget(at Site, name string, onDisk bool) string {
	if target := cmp.Or(t.links[name], procLink(name, at.Dir)); target != "" || !onDisk {
		return target
	}
	return t.readLink(name)
}

// procLink resolves the links under /proc for the call's process, not for ours.
func procLink(name, dir string) string {
	if rest, ok := strings.CutPrefix(name, "/proc/"); ok {
		switch _, entry, _ := strings.Cut(rest, "/"); entry {
		case "root":
			return "/"
		case "cwd":
			return dir
		case "fd":
			return "/dev/fd"
		}
	}
	return ""
}
