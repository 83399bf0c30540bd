package trace

import (
	"io/fs"
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

const (
	maxLinks   = 40   // as the kernel
	maxPath    = 4096 // longer names cannot be opened
	maxEntries = 4096 // folder entries that one call's wildcards may visit
)

// Abs returns name as seen from dir, without looking at the disk. A name
// whose start is unknown stays as it is.
func Abs(dir, name string) string {
	return path.Clean(join(dir, name))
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
	onDisk := t.Env.Files != nil && !at.Tags.Has(effect.Remote)
	if rest[0] != '/' || len(rest) > maxPath || !onDisk && len(t.links) == 0 && !strings.Contains(rest, "/proc/") {
		return path.Clean(rest)
	}
	done, missing := "", false
	for hops := 0; rest != ""; {
		part, after, more := strings.Cut(rest, "/")
		rest = after
		switch part {
		case "", ".":
			continue
		case "..":
			done, missing = done[:max(0, strings.LastIndexByte(done, '/'))], false
			continue
		}
		next := done + "/" + part
		target, linked := t.links[next]
		if !linked {
			target, linked = procLink(next, at.Dir)
		}
		if !linked && onDisk && !missing && !virtual(next) {
			info := t.lstat(next)
			missing = info == nil
			if !missing && info.Mode()&fs.ModeSymlink != 0 {
				target, _ = fs.ReadLink(t.Env.Files, next[1:])
				linked, t.UsedDisk = target != "", true
			}
		}
		if hops++; !linked || !more && !follow || hops > maxPath+maxLinks || len(rest) > maxPath {
			done = next
			continue
		}
		hops += maxPath / maxLinks
		if strings.HasPrefix(target, effect.Hole) {
			return path.Clean(target + "/" + rest)
		}
		if strings.HasPrefix(target, "/") {
			done = ""
		}
		if rest, missing = target, false; more {
			rest += "/" + after
		}
	}
	if done == "" {
		return "/"
	}
	return done
}

// procLink resolves the links under /proc for the call's process, not for ours.
func procLink(name, dir string) (string, bool) {
	if rest, ok := strings.CutPrefix(name, "/proc/"); ok {
		switch _, entry, _ := strings.Cut(rest, "/"); entry {
		case "root":
			return "/", true
		case "cwd":
			return dir, true
		case "fd":
			return "/dev/fd", true
		}
	}
	return "", false
}

// virtual reports whether a path means something else to each process.
func virtual(name string) bool {
	return strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/dev/fd") || strings.HasPrefix(name, "/dev/std")
}

// lstat returns nil for a path that does not exist or cannot be seen.
func (t *Trace) lstat(name string) fs.FileInfo {
	if t.Env.Files == nil || len(name) < 2 || name[0] != '/' || virtual(name) {
		return nil
	}
	info, seen := t.stats[name]
	if !seen {
		info, _ = fs.Lstat(t.Env.Files, name[1:])
		put(&t.stats, name, info)
	}
	return info
}

// IsFolder reports whether name is a folder, on disk or made by the call.
func (t *Trace) IsFolder(at Site, name string) bool {
	name = t.resolve(at, name, true)
	if _, made := t.folders[name]; made || name == "/" || name == t.Env.Home || name == at.Dir {
		return true
	}
	info := t.lstat(name)
	return info != nil && info.IsDir()
}

// OnDisk reports whether name exists now.
func (t *Trace) OnDisk(at Site, name string) bool {
	name = t.resolve(at, name, true)
	return t.Env.Files != nil && name == "/" || t.lstat(name) != nil
}

// matchesOnDisk expands a clean absolute glob, visiting a bounded number of entries.
func (t *Trace) matchesOnDisk(at Site, glob string) []string {
	if t.Env.Files == nil || at.Tags.Has(effect.Remote) || glob[0] != '/' || !strings.ContainsAny(glob, wildcards) {
		return nil
	}
	found := []string{""}
	for part := range strings.SplitSeq(glob[1:], "/") {
		var next []string
		for _, dir := range found {
			if !strings.ContainsAny(part, wildcards) {
				next = append(next, dir+"/"+part)
				continue
			}
			for _, name := range t.list(dir) {
				if ok, _ := path.Match(part, name); ok && (name[0] != '.' || part[0] == '.') {
					next = append(next, dir+"/"+name)
				}
			}
		}
		found = next
	}
	return found
}

func (t *Trace) list(dir string) []string {
	if t.entries >= maxEntries || virtual(dir+"/") {
		return nil
	}
	t.entries++
	// Opening a named pipe would wait for a writer.
	name := path.Clean("./" + dir)
	if info, err := fs.Stat(t.Env.Files, name); err != nil || !info.IsDir() {
		return nil
	}
	file, err := t.Env.Files.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	folder, ok := file.(fs.ReadDirFile)
	if !ok {
		return nil
	}
	entries, _ := folder.ReadDir(maxEntries - t.entries + 1)
	t.entries += len(entries)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
