package loss

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// isRebuilt reports whether a build regenerates a file or folder, by the ruleset's table.
func (d *disk) isRebuilt(name string, isFolder bool) bool {
	row, dir := d.Rules.RebuiltAs(path.Base(name)), path.Dir(name)
	switch {
	case row.Never:
		return false
	case row.Always:
		return true
	case !isFolder: // a script may well be called build
		return false
	case d.hasAny(dir, row.Beside), d.hasAny(name, row.Holds):
		return true
	}
	return d.hasAny(dir, row.IgnoredBeside) && d.ignoreFile(dir, dir+"/.gitignore").ignores(name, true)
}

// hasAny reports whether a folder has an entry that fits one of the signs.
func (d *disk) hasAny(dir string, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool {
		if !strings.ContainsAny(sign, wildcards) {
			return d.stat(path.Join(dir, sign)) != nil
		}
		return slices.ContainsFunc(d.list(dir), func(entry fs.DirEntry) bool {
			fits, _ := path.Match(sign, entry.Name())
			return fits
		})
	})
}
