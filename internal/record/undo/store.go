package undo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
)

// How long, and up to what size, copies are kept.
const (
	MaxAge  = 7 * 24 * time.Hour
	MaxSize = 1 << 30
)

// Store is the copies under one OASIS home. It is safe for concurrent use, also by several processes.
type Store struct {
	dir     string
	maxSize int64
	now     func() time.Time
}

// Open returns the store in an OASIS home. It writes nothing.
func Open(home string) *Store {
	return &Store{dir: filepath.Join(home, "undo"), maxSize: MaxSize, now: time.Now}
}

func (s *Store) objects() string           { return filepath.Join(s.dir, "objects") }
func (s *Store) object(sum string) string  { return filepath.Join(s.dir, "objects", sum) }
func (s *Store) copies() string            { return filepath.Join(s.dir, "copies") }
func (s *Store) copyFile(id string) string { return filepath.Join(s.dir, "copies", id+".json") }

// locked runs body while nobody else changes the store.
func (s *Store) locked(ctx context.Context, body func() error) error {
	for _, dir := range []string{s.objects(), s.copies()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	lock := flock.New(filepath.Join(s.dir, "lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	return body()
}

// read returns every copy, newest first. One that a power cut left damaged holds nothing to bring back.
func (s *Store) read() (all []*Copy, err error) {
	files, err := os.ReadDir(s.copies())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		name := filepath.Join(s.copies(), file.Name())
		data, err := os.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		c, err := store.Decode[*Copy](name, data)
		if _, tooNew := errors.AsType[store.TooNewError](err); tooNew {
			return nil, err
		}
		if err == nil && c != nil {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b *Copy) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// Forget drops a copy, and with it the content that no other copy has.
func (s *Store) Forget(id string) error {
	if !isID(id) {
		return i18n.Msg("undo.unknown", "id", id)
	}
	return s.locked(context.Background(), func() error {
		if err := os.Remove(s.copyFile(id)); err != nil {
			return err
		}
		_, err := s.sweep(s.maxSize)
		return err
	})
}

func isID(id string) bool { return id != "" && strings.Trim(id, "0123456789abcdef") == "" }

// writeFile gives a new private file its name only once it is whole. It does not wait
// for the disk: that would cost every edit as much again as the ledger's own sync.
func writeFile(name string, data []byte) error {
	if err := os.WriteFile(name+".part", data, 0o600); err != nil {
		return err
	}
	return os.Rename(name+".part", name)
}

// DropUnused drops the copy of a call that is over, unless its files have changed.
func (s *Store) DropUnused(id string) error {
	if !isID(id) {
		return nil
	}
	c, err := store.Read[*Copy](s.copyFile(id))
	if err != nil || c == nil {
		return err
	}
	disk := newSurvey()
	if slices.ContainsFunc(c.Entries, func(e Entry) bool { return disk.lacks(&e) }) {
		return nil
	}
	return os.Remove(s.copyFile(id)) // its objects go at the next sweep
}
