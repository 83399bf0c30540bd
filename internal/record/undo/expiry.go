package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/oasis-rules/oasis/i18n"
)

const (
	// protectedAge is how long a copy stays even when the store is full. Then it is the new save that fails.
	protectedAge = 24 * time.Hour
	sweepEvery   = time.Hour
	// A save larger than one part in largeShare of the store may not use its last reserveShare,
	// so that edits can still be saved after a day of large deletions.
	largeShare, reserveShare = 1024, 16
	block                    = 4096
)

func roomFor(size int64) int64 { return (size/block + 1) * block }

// usage spares a save from reading every copy. Without its file, the next save counts again.
type usage struct {
	size  int64
	swept time.Time
}

func (s *Store) usageFile() string { return filepath.Join(s.dir, "usage") }

func (s *Store) readUsage() usage {
	var size, swept int64
	data, _ := os.ReadFile(s.usageFile())
	if _, err := fmt.Sscanf(string(data), "v1 %d %d", &size, &swept); err != nil {
		return usage{}
	}
	return usage{size, time.Unix(swept, 0)}
}

// writeUsage overwrites in place, since some file systems flush a file that is truncated or replaced.
func (s *Store) writeUsage(u usage) error {
	file, err := os.OpenFile(s.usageFile(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "v1 %20d %20d\n", u.size, u.swept.Unix())
	return errors.Join(err, file.Close())
}

func (s *Store) isDue(u usage) bool { return s.now().Sub(u.swept).Abs() > sweepEvery }

// makeRoom counts what a save has added, and drops old copies if the store has grown too large.
func (s *Store) makeRoom(added int64) error {
	limit := s.maxSize
	if added > s.maxSize/largeShare {
		limit -= s.maxSize / reserveShare
	}
	u := s.readUsage()
	if u.size += added; u.size <= limit && !s.isDue(u) {
		return s.writeUsage(u)
	}
	size, err := s.sweep(limit)
	if err == nil && size > limit {
		return i18n.Msg("undo.full")
	}
	return err
}

// Expire drops the copies that are too old, if that was not done lately. With no store it makes none.
func (s *Store) Expire(ctx context.Context) error {
	if _, err := os.Lstat(s.copies()); errors.Is(err, fs.ErrNotExist) || !s.isDue(s.readUsage()) {
		return nil
	}
	return s.locked(ctx, func() error {
		_, err := s.sweep(s.maxSize)
		return err
	})
}

// sweep keeps the newest copies that fit in limit, and all that are protected. It removes
// the others, and whatever a killed process has left. It returns the size of what stays.
func (s *Store) sweep(limit int64) (size int64, err error) {
	all, err := s.read()
	if err != nil {
		return 0, err
	}
	keptCopies, keptObjects := map[string]bool{}, map[string]bool{}
	for _, c := range all {
		age, more := s.now().Sub(c.Time), s.roomBeyond(c, keptObjects)
		fits := size+more <= limit || age < protectedAge
		if age > MaxAge || !fits {
			break
		}
		size += more
		keptCopies[c.ID] = true
		for i := range c.Entries {
			keptObjects[c.Entries[i].Sum] = true
		}
	}
	if err := removeOthers(s.copies(), keptCopies); err != nil {
		return 0, err
	}
	if err := removeOthers(s.objects(), keptObjects); err != nil {
		return 0, err
	}
	return size, s.writeUsage(usage{size, s.now()})
}

// roomBeyond returns the room that a copy takes besides the objects that are counted already.
func (s *Store) roomBeyond(c *Copy, counted map[string]bool) (room int64) {
	if info, err := os.Lstat(s.copyFile(c.ID)); err == nil {
		room = roomFor(info.Size())
	}
	own := map[string]bool{}
	for i := range c.Entries {
		if e := &c.Entries[i]; e.Kind == File && !counted[e.Sum] && !own[e.Sum] {
			own[e.Sum] = true
			room += roomFor(e.Size)
		}
	}
	return room
}

func removeOthers(dir string, kept map[string]bool) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if err == nil && !kept[strings.TrimSuffix(file.Name(), ".json")] {
			err = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
	return err
}
