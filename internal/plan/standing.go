package plan

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/store"
)

// AnyJob is the job of a standing plan that serves all of an agent's scheduled jobs.
const AnyJob = "*"

// Standing holds the plans that the owner has stored for scheduled jobs.
type Standing struct{ dir string }

// OpenStanding returns the standing plans in an OASIS home.
func OpenStanding(home string) Standing { return Standing{filepath.Join(home, "plans")} }

func (s Standing) file(agent, job string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(agent+"\x00"+job))))
}

// For returns the plan of an agent's job, or nil.
func (s Standing) For(agent, job string) (*Plan, error) {
	p, err := store.Read[*Plan](s.file(agent, job))
	if p == nil && err == nil {
		return store.Read[*Plan](s.file(agent, AnyJob))
	}
	return p, err
}

// Put stores a plan for its agent and job.
func (s Standing) Put(p *Plan) error { return store.Write(s.file(p.Agent, p.Job), p) }

// Remove deletes the plan of an agent's job.
func (s Standing) Remove(agent, job string) error {
	err := os.Remove(s.file(agent, job))
	if errors.Is(err, fs.ErrNotExist) {
		return i18n.Msg("plan.none_stored", "agent", agent, "job", job)
	}
	return err
}

// List returns every standing plan.
func (s Standing) List() (plans []*Plan, err error) {
	names, _ := fs.Glob(os.DirFS(s.dir), "*.json") // the pattern is valid
	for _, name := range names {
		p, err := store.Read[*Plan](filepath.Join(s.dir, name))
		if err != nil {
			return nil, err
		}
		if p != nil {
			plans = append(plans, p)
		}
	}
	return plans, nil
}
