package loss

import (
	"path"
	"strconv"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

const maxPatch = 16 << 20

// section is what a patch does to one file on disk.
type section struct {
	file           string
	removed, added []string
	replaces       bool // the old content goes whole
}

// sections returns what a run effect patches, whether the call holds the patch or a file does.
func (d *disk) sections(run int) []*section {
	c := d.command(run)
	sections := d.readPatch(c, d.PatchOf(run))
	for _, i := range d.upstream(c.Effect) {
		if e := &d.Effects[i]; e.Verb == effect.Read && !e.Tags.Has(effect.Secret) {
			for _, name := range d.expand(e.Target, e.Tags.Has(effect.Wildcard)) {
				sections = append(sections, d.readPatch(c, d.read(name, maxPatch))...)
			}
		}
	}
	return sections
}

// readPatch reads a unified diff, or the format of apply_patch.
func (d *disk) readPatch(c *command, text string) (sections []*section) {
	current := &section{}
	start := func(file string) {
		if current = (&section{file: file}); file != "" {
			sections = append(sections, current)
		}
	}
	previous := ""
	for line := range strings.Lines(text) {
		header, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case header == "*** Update File", header == "*** Add File", header == "*** Delete File":
			start(d.placed(c.dir, d.ExpandHome(strings.TrimSpace(name))))
			current.replaces = header != "*** Update File"
		case strings.HasPrefix(line, "rename from "):
			start(d.patched(c, "a/"+line[len("rename from "):]))
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "):
			file := d.patched(c, line[4:])
			if file == "" {
				file = d.patched(c, previous[4:])
			}
			start(file)
		case strings.HasPrefix(line, "--- "):
		case line[0] == '-':
			current.removed = append(current.removed, line[1:])
		case line[0] == '+':
			current.added = append(current.added, line[1:])
		}
		previous = line
	}
	return sections
}

// patched returns the file on disk that a diff's header names, or "".
func (d *disk) patched(c *command, header string) string {
	name, _, _ := strings.Cut(strings.TrimRight(header, "\r\n"), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	if name == "/dev/null" || len(name) > maxPath {
		return ""
	}
	names := []string{withoutFolders(name, 1), name, path.Base(name)}
	for _, value := range c.values("-p", "--strip") {
		if n, err := strconv.Atoi(value); err == nil {
			names = []string{withoutFolders(name, n)}
		}
	}
	dirs := []string{c.dir}
	if isGit(c.Effect) {
		if repo := d.repositoryAt(c.dir); repo != nil {
			dirs = []string{repo.root, c.dir}
		}
	}
	for _, dir := range dirs {
		for _, name := range names {
			file := d.placed(dir, name)
			if info := d.stat(file); info != nil && !info.IsDir() {
				return file
			}
		}
	}
	return ""
}
