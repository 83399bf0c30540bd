package undo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
)

// Item is a path to save. A folder stands for itself, without what it holds.
type Item struct {
	Path           string
	IfGone, Unsure bool // as in [Entry]
}

// Save copies the items as they are now and returns the copy's id, or "" if none of them exists.
// If only some fail, it keeps the others and returns the first failure too.
func (s *Store) Save(ctx context.Context, call Call, items []Item) (id string, err error) {
	var unsaved error
	err = s.locked(ctx, func() error {
		b := batch{Store: s}
		c := s.newCopy(call)
		c.Entries, unsaved = b.saveAll(ctx, items)
		if len(c.Entries) == 0 {
			return nil
		}
		if err := b.commit(c); err != nil {
			return err
		}
		if err := s.makeRoom(b.added.Load()); err != nil {
			return s.takeBack(c, err)
		}
		id = c.ID
		return nil
	})
	if err = cmp.Or(err, unsaved); errors.Is(err, context.DeadlineExceeded) {
		err = i18n.Msg("undo.too_slow")
	}
	return id, err
}

func (s *Store) newCopy(call Call) *Copy {
	for {
		var id [4]byte
		_, _ = rand.Read(id[:]) // never fails
		c := &Copy{ID: hex.EncodeToString(id[:]), Time: s.now(), Call: call}
		if _, err := os.Lstat(s.copyFile(c.ID)); err != nil {
			return c
		}
	}
}

// takeBack drops a copy that there is no room for, and returns the cause.
func (s *Store) takeBack(c *Copy, cause error) error {
	if os.Remove(s.copyFile(c.ID)) == nil {
		_, _ = s.sweep(s.maxSize) // otherwise the next sweep frees the room
	}
	return cause
}

// batch is the making of one copy, under the store's lock.
type batch struct {
	*Store
	added atomic.Int64 // the room that it has taken
}

// itemsPerWorker is about how many small files make another thread worth starting.
const itemsPerWorker = 32

// saveAll returns the entries that it could save, and the first failure.
func (b *batch) saveAll(ctx context.Context, items []Item) ([]Entry, error) {
	var (
		entries = make([]Entry, len(items))
		faults  = make([]error, len(items))
		next    atomic.Int64
		helpers sync.WaitGroup
	)
	work := func() {
		for i := next.Add(1) - 1; int(i) < len(items); i = next.Add(1) - 1 {
			entries[i], faults[i] = b.save(ctx, items[i])
		}
	}
	for range min(len(items)/itemsPerWorker, runtime.GOMAXPROCS(0)-1, 3) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Path == "" })
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Path, b.Path) })
	return entries, cmp.Or(faults...)
}

// save returns the zero entry for what it does not save.
func (b *batch) save(ctx context.Context, item Item) (Entry, error) {
	if err := ctx.Err(); err != nil {
		return Entry{}, err
	}
	e, err := look(item.Path)
	if err == nil && e.Kind == File {
		e.Sum, e.Size, err = b.saveContent(ctx, item.Path, e.Size)
	}
	if err != nil || e.Kind == Missing || e.Kind == Special {
		return Entry{}, err
	}
	e.IfGone, e.Unsure = item.IfGone, item.Unsure
	return e, nil
}

func (b *batch) commit(c *Copy) error {
	data, err := store.Encode(c)
	if err != nil {
		return err
	}
	b.added.Add(roomFor(int64(len(data))))
	return writeFile(b.copyFile(c.ID), data)
}
