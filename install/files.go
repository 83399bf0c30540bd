package install

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
)

// maxFile is far beyond what any host loads.
const maxFile = 8 << 20

// file is a user's file as it was read. info is nil if it does not exist.
type file struct {
	path   string
	data   []byte
	info   fs.FileInfo
	linked bool
}

// read follows a symbolic link, so that writing keeps the link.
func read(path string) (*file, error) {
	f := &file{path: path}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if f.linked = err == nil && info.Mode()&fs.ModeSymlink != 0; f.linked {
		if f.path, err = filepath.EvalSymlinks(path); err == nil {
			info, err = os.Stat(f.path)
		}
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile) {
		err = i18n.Msg("install.not_text", "max", maxFile>>20)
	}
	if err == nil {
		f.info = info
		f.data, err = os.ReadFile(f.path)
	}
	if err != nil {
		return nil, i18n.Msg("file.unreadable", "file", path, "cause", store.Cause(err))
	}
	return f, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// executable describes a file that its owner can run, or returns nil.
func executable(path string) fs.FileInfo {
	if info, err := os.Stat(path); err == nil && info.Mode()&0o100 != 0 {
		return info
	}
	return nil
}

func (f *file) hardLinked() bool {
	if f.info == nil {
		return false
	}
	stat, ok := f.info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

// Change is one file to write or remove.
type Change struct {
	Path   string `json:"path"`
	Action string `json:"action"` // create, update or remove
	// Backup is where the old content is saved first, if it would otherwise be lost.
	Backup string `json:"backup,omitempty"`

	old  *file
	data []byte
	mode fs.FileMode
}

// The actions of a change.
const (
	Create = "create"
	Update = "update"
	Remove = "remove"
)

// become returns the change that gives the file new content, if it needs one.
func (f *file) become(data []byte) []Change {
	switch {
	case f.info == nil:
		return []Change{{Path: f.path, Action: Create, old: f, data: data, mode: 0o644}}
	case bytes.Equal(f.data, data):
		return nil
	}
	return []Change{{Path: f.path, Action: Update, old: f, data: data, mode: f.info.Mode().Perm()}}
}

func (f *file) remove() []Change { return []Change{{Path: f.path, Action: Remove, old: f}} }

// saving has changes keep the old content under home. Its name comes from the
// content, so a repeated run neither piles copies up nor overwrites one.
func saving(home string, changes []Change) []Change {
	for i := range changes {
		c := &changes[i]
		c.Backup = filepath.Join(home, "backups", fmt.Sprintf("%.6x", sha256.Sum256(append([]byte(c.Path), c.old.data...))), filepath.Base(c.Path))
	}
	return changes
}

func (c *Change) apply() error {
	if c.Backup != "" {
		if err := store.WriteFile(c.Backup, c.old.data, 0o600); err != nil {
			return err
		}
	}
	var err error
	switch {
	case c.Action == Remove:
		err = os.Remove(c.Path)
	case c.old.hardLinked():
		return i18n.Msg("install.linked", "file", c.Path)
	default:
		err = c.write()
	}
	if err != nil {
		return i18n.Msg("file.unwritable", "file", c.Path, "cause", store.Cause(err))
	}
	return nil
}

func (c *Change) write() error {
	dir := filepath.Dir(c.Path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	sweep(c.Path)
	pending, err := renameio.NewPendingFile(c.Path, renameio.WithTempDir(dir), renameio.WithStaticPermissions(c.mode))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // nothing is left to clean after a success
	if owned, _ := os.Stat(dir); os.Geteuid() == 0 && owned != nil {
		// Run through sudo, the file must not become root's.
		if stat, ok := cmp.Or(c.old.info, owned).Sys().(*syscall.Stat_t); ok {
			_ = pending.Chown(int(stat.Uid), int(stat.Gid)) // some file systems have no owners
		}
	}
	if _, err := pending.Write(c.data); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// sweep removes the temp files of a run that was killed: a dot, the name, and a random number.
func sweep(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // only tidying
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name(), "."+filepath.Base(path)); ok && len(number) > 12 && strings.Trim(number, "0123456789") == "" {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}
