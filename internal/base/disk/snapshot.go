package disk

import (
	"io/fs"
	"sync"
)

// Snapshot is [FS] for a moment in which the files are taken not to change: it asks about each name once.
// The zero value is ready, and safe for concurrent use.
type Snapshot struct {
	FS
	stats, lstats sync.Map
}

type description struct {
	info fs.FileInfo
	err  error
}

// Stat describes a file, following links.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) { return once(&s.stats, name, s.FS.Stat) }

// Lstat describes a file or link.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) { return once(&s.lstats, name, s.FS.Lstat) }

func once(seen *sync.Map, name string, describe func(string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if known, ok := seen.Load(name); ok {
		d, _ := known.(description)
		return d.info, d.err
	}
	info, err := describe(name)
	seen.Store(name, description{info, err})
	return info, err
}
