// Package approvals keeps the calls that the owner has approved for good, and
// the refused calls that wait for the owner's word. Each is one file named
// after its key, so a look-up costs the same however many there are.
package approvals

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/internal/store"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// maxWait is how long a refused call can still be permitted.
const maxWait = 7 * 24 * time.Hour

// Entry is a call that is approved or waits to be.
type Entry struct {
	ID      string      `json:"id"`
	Agent   string      `json:"agent"`
	Tool    string      `json:"tool"`
	Subject string      `json:"subject"` // for people: masked, shortened and without content
	Dir     string      `json:"dir"`
	Score   rules.Score `json:"score"`
	Keys    Keys        `json:"keys"`
	// Marks lists the marks that stood in the call's way.
	Marks   []string  `json:"marks,omitempty"`
	Wide    bool      `json:"wide,omitzero"`
	Once    bool      `json:"once,omitzero"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
}

// Keys identifies a call exactly, and widely by its programs, hosts and rules.
type Keys struct {
	Exact string `json:"exact"`
	Wide  string `json:"wide"`
	// Scope lists the programs and hosts, for people.
	Scope []string `json:"scope,omitempty"`
}

// KeysOf returns a call's keys. The findings are part of both, so that an
// approved script asks again once it has gained a new risk.
func KeysOf(agent, dir string, params map[string]any, call *score.Result) Keys {
	var scope, findings, risks []string
	for i := range call.Effects {
		switch e := &call.Effects[i]; {
		case e.Verb == effect.Run && e.Program != call.Tool:
			scope = append(scope, e.Program)
		case e.Verb.OnNetwork():
			scope = append(scope, e.Target)
		}
	}
	for _, f := range call.Findings {
		findings = append(findings, f.Rule.ID+" "+f.Match)
		// Widening frees the arguments, but not what a risky finding is about.
		if f.Rule.Score >= rules.Risky {
			risks = append(risks, f.Rule.ID+" "+f.Match)
		}
	}
	slices.Sort(scope)
	scope = slices.Compact(scope)
	tool := call.Canonical
	return Keys{hash("exact", agent, tool, dir, params, findings), hash("wide", agent, tool, dir, scope, risks), scope[:min(len(scope), 12)]}
}

func hash(parts ...any) string {
	data, err := json.Marshal(parts, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		data = fmt.Appendf(nil, "%#v", parts) // a Go caller's parameter that JSON cannot hold
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// Store holds the approvals and the refused calls.
type Store struct{ approved, refused string }

// Open returns the store in an OASIS home.
func Open(home string) Store {
	return Store{filepath.Join(home, "approvals"), filepath.Join(home, "refused")}
}

// Empty reports whether nothing has ever been approved.
func (s Store) Empty() bool {
	_, err := os.Stat(s.approved)
	return errors.Is(err, fs.ErrNotExist)
}

func (s Store) file(e *Entry) string {
	if e.Wide {
		return filepath.Join(s.approved, e.Keys.Wide+".json")
	}
	return filepath.Join(s.approved, e.Keys.Exact+".json")
}

// Find returns the approval in force for a call, or nil.
func (s Store) Find(keys Keys, now time.Time) (*Entry, error) {
	for _, wide := range []bool{false, true} {
		entry, err := store.Read[*Entry](s.file(&Entry{Keys: keys, Wide: wide}))
		if err != nil || entry != nil && !entry.expired(now) {
			return entry, err
		}
	}
	return nil, nil //nolint:nilnil // having no approval is not an error
}

func (e *Entry) expired(now time.Time) bool { return !e.Expires.IsZero() && !now.Before(e.Expires) }

// Add remembers an approval and ends its call's wait.
func (s Store) Add(e *Entry) error {
	if err := store.Write(s.file(e), e); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(s.refused, e.Keys.Exact+".json"))
}

// Remove forgets an approval. Of parallel callers, only one succeeds.
func (s Store) Remove(e *Entry) error { return os.Remove(s.file(e)) }

// Refuse keeps a refused call. If the same call already waits, it takes that
// one's id and first is false, so that the owner is told once.
func (s Store) Refuse(e *Entry) (first bool, err error) {
	name := filepath.Join(s.refused, e.Keys.Exact+".json")
	err = store.Locked(filepath.Join(s.refused, "lock"), func() error {
		store.Prune(s.refused, maxWait)
		old, _ := store.Read[*Entry](name) // a damaged one is replaced
		if first = old == nil || !slices.Equal(old.Marks, e.Marks); !first {
			e.ID = old.ID
			return nil
		}
		e.Expires = e.Created.Add(maxWait)
		return store.Write(name, e)
	})
	return first, err
}

// NewID returns an id. It is random: one derived from the call could be made to fit two calls.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	return fmt.Sprintf("%x", id)
}

// Approved lists the approvals in force, oldest first.
func (s Store) Approved(now time.Time) ([]*Entry, error) { return list(s.approved, now) }

// Refused lists the refused calls that can be permitted, oldest first.
func (s Store) Refused(now time.Time) ([]*Entry, error) { return list(s.refused, now) }

// list also removes what has expired.
func list(dir string, now time.Time) ([]*Entry, error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []*Entry
	for _, file := range files {
		name := filepath.Join(dir, file.Name())
		if filepath.Ext(name) != ".json" {
			continue
		}
		switch entry, err := store.Read[*Entry](name); {
		case err != nil:
			return nil, err
		case entry != nil && entry.expired(now):
			_ = os.Remove(name) // no longer in force either way
		case entry != nil:
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return a.Created.Compare(b.Created) })
	return entries, err
}

// ByID picks an entry from a list.
func ByID(entries []*Entry, id string) (*Entry, error) {
	if i := slices.IndexFunc(entries, func(e *Entry) bool { return strings.EqualFold(e.ID, id) }); i >= 0 {
		return entries[i], nil
	}
	return nil, i18n.Msg("allow.unknown_id", "id", id)
}
