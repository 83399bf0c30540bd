package coding

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/base/store"
)

const noteLifetime = 30 * 24 * time.Hour

// note is a file that says, by existing, that something has happened in a session. Its name is a hash of both.
type note string

func (h *Host) note(g *gate.Gate, session, what string) note {
	name := sha256.Sum256([]byte(h.Name + "\x00" + session + "\x00" + what))
	return note(filepath.Join(g.Home(), "sessions", fmt.Sprintf("%.16x.json", name)))
}

func (n note) exists() bool {
	_, err := os.Stat(string(n))
	return err == nil
}

func (n note) write() error {
	store.Prune(filepath.Dir(string(n)), noteLifetime)
	return store.Write(string(n), struct{}{})
}
