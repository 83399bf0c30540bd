package loss

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// How much of an archive is unpacked to learn its names: about a second's work.
const (
	maxGzip  = 128 << 20
	maxBzip2 = 8 << 20
)

// extracted adds the files that an archive's members land on.
func (f *finder) extracted(c *command) {
	dest := f.destination()
	if !path.IsAbs(dest) || !f.isFolder(dest) || f.isLeftOut(dest) {
		return
	}
	strip := 0
	for _, value := range c.values("--strip-components", "--strip") {
		strip, _ = strconv.Atoi(value)
	}
	flattens := c.Program == "unzip" && c.count("j") > 0
	names, whole := f.members(c)
	for _, name := range names {
		if name = withoutFolders(name, strip); flattens {
			name = path.Base(name)
		}
		if name = path.Join(dest, path.Clean("/"+name)); f.stat(name) != nil {
			f.overwrite(f.placed("/", name), fate{certainty: possible})
		}
	}
	if !whole {
		f.lose(dest, fate{certainty: guessed, whole: true})
	}
}

// destination returns the folder that the present command fills, from the write that follows it.
func (f *finder) destination() string {
	for i := f.cause + 1; i < len(f.Effects) && f.Effects[i].Verb != effect.Run; i++ {
		if e := &f.Effects[i]; e.Verb == effect.Write && path.Base(e.Target) == effect.Hole {
			return path.Dir(e.Target)
		}
	}
	return ""
}

func withoutFolders(name string, n int) string {
	for ; n > 0 && name != ""; n-- {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}

// members returns the names in the archives that a command reads, and whether those are all that it unpacks.
func (d *disk) members(c *command) (names []string, whole bool) {
	for _, i := range d.upstream(c.Effect) {
		read := &d.Effects[i]
		if read.Verb == effect.Fetch || read.Verb == effect.Write {
			return names, false // the archive is not on disk yet
		}
		if read.Verb != effect.Read {
			continue
		}
		for _, name := range d.expand(read.Target, read.Tags.Has(effect.Wildcard)) {
			more, ok := d.namesIn(d.followed("/", name))
			if names, whole = append(names, more...), ok; !ok {
				return names, false
			}
		}
	}
	return names, whole
}

func (d *disk) namesIn(archive string) (names []string, whole bool) {
	// Each archive is paid for in advance, so that one call cannot have many unpacked.
	if d.steps > maxSteps/8 {
		return nil, false
	}
	d.step(maxSteps / 16)
	file := d.open(archive)
	if file == nil {
		return nil, false
	}
	defer file.Close()
	if names, ok := zipNames(file); ok {
		return names[:min(len(names), maxSteps/4)], len(names) <= maxSteps/4
	}
	members := tar.NewReader(unpacked(file))
	for len(names) < maxSteps/4 {
		header, err := members.Next()
		if err != nil {
			return names, err == io.EOF // tar returns it bare at the end, and only there
		}
		names = append(names, header.Name)
	}
	return names, false
}

func zipNames(file fs.File) (names []string, ok bool) {
	at, seeks := file.(io.ReaderAt)
	info, err := file.Stat()
	if err != nil || !seeks {
		return nil, false
	}
	start := make([]byte, 2)
	if _, err := at.ReadAt(start, 0); err != nil || !slices.Equal(start, []byte("PK")) {
		return nil, false
	}
	archive, err := zip.NewReader(at, info.Size())
	if err != nil {
		return nil, false
	}
	for _, member := range archive.File {
		names = append(names, member.Name)
	}
	return names, true
}

// unpacked returns the tar stream in a file. One that is cut short ends in an error.
func unpacked(file fs.File) io.Reader {
	buffered := bufio.NewReader(file)
	start, _ := buffered.Peek(3)
	if string(start) == "BZh" {
		return &bounded{bzip2.NewReader(buffered), maxBzip2}
	}
	if strings.HasPrefix(string(start), "\x1f\x8b") {
		if stream, err := gzip.NewReader(buffered); err == nil {
			return &bounded{stream, maxGzip}
		}
	}
	return &bounded{buffered, 8 * maxGzip}
}

// bounded is like io.LimitedReader, but its limit does not pass for the end.
type bounded struct {
	from io.Reader
	left int
}

func (b *bounded) Read(into []byte) (int, error) {
	if b.left <= 0 {
		return 0, io.ErrUnexpectedEOF
	}
	n, err := b.from.Read(into)
	b.left -= n
	return n, err
}
