// Package conversation keeps what must outlast one call: a conversation's
// marks, its plan, and the trust that its subagents inherit.
package conversation

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/oasis-rules/oasis/internal/plan"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/internal/store"
)

// maxIdle is how long the state of an unused conversation is kept.
const maxIdle = 90 * 24 * time.Hour

// State is one conversation's state. Its subagents share it.
type State struct {
	Marks policy.Marks `json:"marks,omitempty"`
	Plan  *plan.Plan   `json:"plan,omitempty"`
	// Delegator is the lowest trust of the senders who have started a subagent.
	Delegator policy.Trust `json:"delegator,omitempty"`
}

// Store holds the states of all conversations.
type Store struct{ dir string }

// Open returns the store in an OASIS home.
func Open(home string) Store { return Store{filepath.Join(home, "conversations")} }

func (s Store) file(host, id string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(host+"\x00"+id))))
}

// Get returns a conversation's state, which counts as using it.
func (s Store) Get(host, id string) (State, error) {
	if id == "" {
		return State{}, nil
	}
	name, now := s.file(host, id), time.Now()
	_ = os.Chtimes(name, now, now) // only postpones pruning
	return store.Read[State](name)
}

// Update changes a conversation's state under a lock.
func (s Store) Update(host, id string, change func(*State)) error {
	return store.Locked(filepath.Join(s.dir, "lock"), func() error {
		state, err := s.Get(host, id)
		if err != nil {
			return err
		}
		change(&state)
		store.Prune(s.dir, maxIdle)
		return store.Write(s.file(host, id), state)
	})
}

// Reset drops a conversation's marks and plan, even if its file is damaged.
func (s Store) Reset(host, id string) error {
	return store.Locked(filepath.Join(s.dir, "lock"), func() error {
		old, _ := s.Get(host, id)
		if old.Delegator != policy.Operator {
			return os.RemoveAll(s.file(host, id))
		}
		return store.Write(s.file(host, id), State{Delegator: old.Delegator}) // a subagent may still be running
	})
}
