package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/verdict"
)

const plans = "plans"

// AnyJob is the job of a standing plan that serves all of an agent's scheduled jobs.
const AnyJob = "*"

// StandingPlan returns the plan that the owner has stored for an agent's job, or nil.
func (s *Store) StandingPlan(agent, job string) (*verdict.Plan, error) {
	p, err := store.Read[*verdict.Plan](s.file(plans, agent, job))
	if p == nil && err == nil {
		return store.Read[*verdict.Plan](s.file(plans, agent, AnyJob))
	}
	return p, err
}

// PutPlan stores a plan for its agent and job.
func (s *Store) PutPlan(p *verdict.Plan) error { return store.Write(s.file(plans, p.Agent, p.Job), p) }

// RemovePlan deletes the plan of an agent's job.
func (s *Store) RemovePlan(agent, job string) error {
	err := os.Remove(s.file(plans, agent, job))
	if errors.Is(err, fs.ErrNotExist) {
		return i18n.Msg("plan.none_stored", "agent", agent, "job", job)
	}
	return err
}

// Plans returns every standing plan.
func (s *Store) Plans() ([]*verdict.Plan, error) {
	return readAll[verdict.Plan](filepath.Join(s.home, plans))
}

// readAll reads each JSON file in a folder, which may be absent.
func readAll[T any](dir string) (all []*T, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		value, err := store.Read[*T](filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		if value != nil {
			all = append(all, value)
		}
	}
	return all, err
}
