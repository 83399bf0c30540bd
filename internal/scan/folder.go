package scan

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
)

// Limits on one skill. What lies beyond them is reported as unread.
const (
	maxFile    = 1 << 20   // of one file's text
	maxText    = 8 << 20   // of all its text
	maxBytes   = 256 << 20 // of all its files, for the digest
	maxManual  = 64 << 10  // of SKILL.md, where hosts are looked up
	maxEntries = 2000
	maxDepth   = 16
)

// Tags of what was not read.
const (
	unreadCode = "unread-code"
	linksOut   = "links-out"
)

// folder is a skill's files as they are being read.
type folder struct {
	*examination
	dir     string
	digest  hash.Hash
	partial bool // something is missing from the digest
	entries int
	bytes   int64
}

// readSkill reads a folder or a file. Only the path itself may be a link.
func (e *examination) readSkill(name string) {
	resolved, info, err := resolve(name)
	if err != nil {
		e.fail(unreadable(name, err))
		return
	}
	f := folder{examination: e, dir: resolved, digest: sha256.New()}
	e.report.Name = filepath.Base(resolved)
	switch {
	case info.IsDir():
		e.report.isFolder = true
		f.walk(".", 0)
	case info.Mode().IsRegular():
		f.dir = filepath.Dir(resolved)
		f.read(filepath.Base(resolved))
	default:
		e.fail(i18n.Msg("scan.not_a_file", "file", name))
	}
	if !f.partial {
		e.report.Digest = fmt.Sprintf("%x", f.digest.Sum(nil))
	}
}

// resolve returns the absolute path that a name leads to, and what is there.
func resolve(name string) (string, fs.FileInfo, error) {
	name, err := filepath.Abs(name)
	if err == nil {
		name, err = filepath.EvalSymlinks(name)
	}
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(name)
	return name, info, err
}

func unreadable(name string, err error) error {
	return i18n.Msg("file.unreadable", "file", name, "cause", store.Cause(err))
}

// list returns a folder's first entries by name, and whether those are all.
func list(dir string, most int) ([]fs.DirEntry, bool, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	entries, err := file.ReadDir(most + 1)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, len(entries) <= most, err
}

// walk reads a folder's files and then its folders, so that no heap of files crowds out SKILL.md.
func (f *folder) walk(dir string, depth int) {
	if depth > maxDepth || f.entries >= maxEntries {
		f.giveUp(dir)
		return
	}
	entries, all, err := list(filepath.Join(f.dir, dir), maxEntries-f.entries)
	if err != nil && depth == 0 {
		f.fail(unreadable(f.report.Path, err))
	}
	if !all || err != nil {
		f.giveUp(dir)
	}
	f.entries += len(entries)
	if depth == 0 {
		entries = withSkillFileFirst(f.dir, entries)
	}
	var folders []string
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case matchesAny(f.set.Scan.Skip, name):
		case entry.IsDir():
			folders = append(folders, name)
		case entry.Type() == fs.ModeSymlink:
			f.link(name)
		case entry.Type().IsRegular():
			f.read(name)
		default:
			f.giveUp(name)
		}
	}
	for _, name := range folders {
		f.walk(name, depth+1)
	}
}

func withSkillFileFirst(dir string, entries []fs.DirEntry) []fs.DirEntry {
	info, err := os.Lstat(filepath.Join(dir, skillFile))
	if err != nil {
		return entries
	}
	others := slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == skillFile })
	return slices.Insert(others, 0, fs.FileInfoToDirEntry(info))
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// giveUp notes something that is neither read nor part of the digest.
func (f *folder) giveUp(name string) {
	f.partial = true
	f.unread(name, unreadCode)
}

// link reports a link, unless it leads to something that is read anyway.
func (f *folder) link(name string) {
	full := filepath.Join(f.dir, name)
	target, _ := os.Readlink(full) // an empty target is reported like any other
	fmt.Fprintf(f.digest, "link %q %q\n", name, target)
	resolved, _, err := resolve(full)
	inner, inside := strings.CutPrefix(resolved+"/", f.dir+"/")
	if err != nil || !inside || filepath.IsAbs(target) || matchesAny(f.set.Scan.Skip, path.Clean(inner)) {
		f.linkOut(name, target)
		return
	}
	// Under another ending, the same text is in another language.
	if info, err := os.Stat(resolved); err == nil && info.Mode().IsRegular() && path.Ext(name) != path.Ext(resolved) {
		f.readAs(name, resolved)
	}
}

func (f *folder) read(name string) { f.readAs(name, filepath.Join(f.dir, name)) }

func (f *folder) readAs(name, source string) {
	data, size, err := f.load(name, source)
	if err != nil {
		f.giveUp(name)
		return
	}
	f.readFile(name, data, size <= maxFile)
}

// load adds a file to the digest, and returns its start and its size.
func (f *folder) load(name, source string) (start []byte, size int64, err error) {
	// The file may have become a link or a pipe since it was listed.
	file, err := os.OpenFile(source, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	if size = info.Size(); !info.Mode().IsRegular() || f.bytes+size > maxBytes {
		return nil, 0, fs.ErrInvalid
	}
	f.bytes += size
	start = make([]byte, min(size, maxFile))
	if _, err = io.ReadFull(file, start); err != nil {
		return nil, 0, err
	}
	fmt.Fprintf(f.digest, "file %q %d\n", name, size)
	f.digest.Write(start)
	if size > maxFile {
		_, err = io.CopyN(f.digest, file, size-maxFile)
	}
	return start, size, err
}
