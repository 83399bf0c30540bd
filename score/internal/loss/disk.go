package loss

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// maxSteps bounds the files and effects that are looked at for one call.
const maxSteps = 200_000

// disk reads the file system and the trace within a budget. Its paths are absolute and clean.
type disk struct {
	*trace.Trace
	steps int
	// dotsMatch is set once it is known whether the call makes wildcards match hidden files.
	dotsMatch *bool
}

func (d *disk) exhausted() bool { return d.steps > maxSteps }

// step takes n steps of the budget and reports whether there were as many.
func (d *disk) step(n int) bool {
	d.steps += n
	return !d.exhausted()
}

func rooted(name string) string { return path.Clean("./" + name) }

// stat returns nil for what is not there. It does not follow a final link.
func (d *disk) stat(name string) fs.FileInfo {
	if !d.step(1) || !path.IsAbs(name) {
		return nil
	}
	info, err := fs.Lstat(d.Env.Files, rooted(name))
	if err != nil {
		return nil
	}
	return info
}

func (d *disk) isFolder(name string) bool {
	info := d.stat(name)
	return info != nil && info.IsDir()
}

// list returns a folder's entries by name. What cannot be listed cannot be emptied either.
func (d *disk) list(dir string) []fs.DirEntry {
	file, err := d.Env.Files.Open(rooted(dir))
	if err != nil {
		return nil
	}
	defer file.Close()
	folder, ok := file.(fs.ReadDirFile)
	if !ok || !d.step(1) {
		return nil
	}
	entries, _ := folder.ReadDir(maxSteps - d.steps + 1)
	d.step(len(entries))
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// open returns nil for anything but a file that can be read.
func (d *disk) open(name string) fs.File {
	if info := d.stat(name); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := d.Env.Files.Open(rooted(name))
	if err != nil {
		return nil
	}
	return file
}

// read returns up to limit bytes of a file, or "".
func (d *disk) read(name string, limit int64) string {
	file := d.open(name)
	if file == nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	d.step(len(data) >> 12)
	return string(data)
}

// followed returns where a path leads, as seen from dir.
func (d *disk) followed(dir, name string) string {
	if !path.IsAbs(name) {
		name = dir + "/" + name
	}
	return d.Resolve("/", name)
}

// placed is [disk.followed], but for a link at the very end.
func (d *disk) placed(dir, name string) string {
	folder, base := path.Split(name)
	return path.Join(d.followed(dir, folder), base)
}

// command is the program behind an effect, with its words.
type command struct {
	*effect.Effect
	dir  string // with its links followed, or a hole
	args []string
}

func (d *disk) command(i int) *command {
	c := &command{Effect: &d.Effects[i], dir: effect.Hole}
	if path.IsAbs(c.Dir) && isKnown(c.Dir) {
		c.dir = d.followed("/", c.Dir)
	}
	if d.step(len(c.Args) / 16) {
		for _, arg := range c.Args {
			c.args = append(c.args, arg.Text)
		}
	}
	return c
}

// values returns what is given to an option under any of its names, as "-p1", "-p 1" or "--strip=1".
func (c *command) values(names ...string) (values []string) {
	for i, arg := range c.args {
		for _, name := range names {
			rest, ok := strings.CutPrefix(arg, name)
			isLong := strings.HasPrefix(name, "--")
			switch {
			case !ok:
			case rest == "" && i+1 < len(c.args):
				values = append(values, c.args[i+1])
			case isLong && strings.HasPrefix(rest, "="):
				values = append(values, rest[1:])
			case !isLong && rest != "":
				values = append(values, rest)
			}
		}
	}
	return values
}

// count returns how often a one-letter flag is given, alone or in a bundle.
func (c *command) count(letter string) (n int) {
	for _, arg := range c.args {
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") {
			n += strings.Count(arg, letter)
		}
	}
	return n
}

// upstream returns the effects whose data reaches e, the nearest first.
func (d *disk) upstream(e *effect.Effect) (all []int) {
	seen := map[int]bool{}
	for pending := slices.Clone(e.From); len(pending) > 0 && d.step(1); pending = pending[1:] {
		if i := pending[0]; !seen[i] {
			seen[i] = true
			all, pending = append(all, i), append(pending, d.Effects[i].From...)
		}
	}
	return all
}
