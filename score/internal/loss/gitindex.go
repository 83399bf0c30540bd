package loss

import (
	"encoding/binary"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"
)

const maxIndex = 64 << 20

// gitIndex is git's list of tracked files, as gitformat-index(5) describes it.
type gitIndex struct {
	entries []indexEntry
	written time.Time
	// committed has the folders in which nothing has been staged since git last made a tree of them.
	committed map[string]bool
}

// indexEntry is a file as git last saw it.
type indexEntry struct {
	name                       string
	seconds, nanos, mode, size int64
}

// differs reports whether a file may have changed since it was staged, by the test that git itself starts with.
func (x *gitIndex) differs(e *indexEntry, info fs.FileInfo) bool {
	modified := info.ModTime()
	switch {
	case info.Size() != e.size, modified.Unix() != e.seconds:
		return true
	case e.nanos != 0 && int64(modified.Nanosecond()) != e.nanos:
		return true
	case info.Mode().IsRegular() && int64(info.Mode()&0o100) != e.mode&0o100:
		return true
	}
	return !modified.Before(x.written) // too close to tell
}

// readIndex returns nil for an index that it cannot read whole.
func (d *disk) readIndex(repo *repository) *gitIndex {
	name := repo.gitDir + "/index"
	info := d.stat(name)
	if info == nil {
		return &gitIndex{}
	}
	r := indexReader{rest: d.read(name, maxIndex), hashSize: 20}
	if strings.Contains(d.read(repo.shared+"/config", maxIgnoreFile), "objectformat = sha256") {
		r.hashSize = 32
	}
	index := &gitIndex{written: info.ModTime(), committed: map[string]bool{}}
	if !r.read(index) {
		return nil
	}
	return index
}

// indexReader takes fields off the front of an index. Past its end it reads zeros, and is broken.
type indexReader struct {
	rest     string
	hashSize int
	broken   bool
}

func (r *indexReader) take(n int) (field string) {
	if n > len(r.rest) {
		r.broken = true
		return strings.Repeat("\x00", min(n, 4))
	}
	field, r.rest = r.rest[:n], r.rest[n:]
	return field
}

func (r *indexReader) number() int64 { return int64(binary.BigEndian.Uint32([]byte(r.take(4)))) }

func (r *indexReader) until(end string) (field string) {
	field, rest, found := strings.Cut(r.rest, end)
	r.rest, r.broken = rest, r.broken || !found
	return field
}

func (r *indexReader) read(index *gitIndex) bool {
	signature, version, count := r.take(4), r.number(), r.number()
	if signature != "DIRC" || version < 2 || version > 4 || count > maxSteps/2 {
		return false
	}
	previous := ""
	for ; count > 0 && !r.broken; count-- {
		entry := r.entry(version, previous)
		index.entries, previous = append(index.entries, entry), entry.name
	}
	for len(r.rest) > r.hashSize && !r.broken {
		switch kind, data := r.take(4), r.take(int(r.number())); kind {
		case "TREE":
			trees := indexReader{rest: data, hashSize: r.hashSize}
			trees.tree(".", 0, index.committed)
		case "link": // most entries are in another file
			return false
		}
	}
	return !r.broken
}

func (r *indexReader) entry(version int64, previous string) (e indexEntry) {
	const extendedFlag = 0x40
	start := len(r.rest)
	r.take(8) // time of the last change of status
	e.seconds, e.nanos = r.number(), r.number()
	r.take(8) // device and inode
	e.mode = r.number()
	r.take(8) // owner and group
	e.size = r.number()
	r.take(r.hashSize)
	if r.take(2)[0]&extendedFlag != 0 {
		r.take(2)
	}
	if version == 4 {
		kept := max(len(previous)-r.offset(), 0)
		e.name = previous[:kept] + r.until("\x00")
	} else {
		e.name = r.until("\x00")
		r.take((8 - (start-len(r.rest))%8) % 8)
	}
	r.broken = r.broken || len(e.name) > maxPath
	return e
}

// offset reads git's number of variable length, which for the length of a path is at most two bytes.
func (r *indexReader) offset() int {
	n := int(r.take(1)[0])
	if n >= 0x80 {
		n = (n&0x7f+1)<<7 | int(r.take(1)[0])
	}
	return n
}

// tree reads one folder of the cache of trees, and those under it.
func (r *indexReader) tree(parent string, depth int, valid map[string]bool) {
	dir := path.Join(parent, r.until("\x00"))
	entries := r.until(" ")
	subtrees, _ := strconv.Atoi(r.until("\n"))
	if !strings.HasPrefix(entries, "-") {
		r.take(r.hashSize)
		valid[dir] = !r.broken
	}
	r.broken = r.broken || max(len(dir), depth) > maxPath
	for ; subtrees > 0 && !r.broken; subtrees-- {
		r.tree(dir, depth+1, valid)
	}
}
