package audit

import (
	"slices"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
)

// maxListed bounds each list of a replay; the counts are complete.
const maxListed = 10_000

// notByRules has the reasons that are no decision of the rules.
var notByRules = []verdict.Reason{verdict.Fault, verdict.PlanProposed, verdict.PlanInvalid}

// Replayed is one recorded call, decided again.
type Replayed struct {
	ID      string          `json:"id"`
	Agent   string          `json:"agent"`
	Tool    string          `json:"tool"`
	Target  string          `json:"target"`
	Before  verdict.Verdict `json:"before"`
	After   verdict.Verdict `json:"after"`
	Reason  verdict.Reason  `json:"reason"`
	Partial []string        `json:"partial,omitempty"`
}

// Replay is what would change.
type Replay struct {
	Before       Count      `json:"before"`
	After        Count      `json:"after"`
	NewlyAllowed int        `json:"newly_allowed"`
	NewlyAsked   int        `json:"newly_asked"`
	NewlyBlocked int        `json:"newly_blocked"`
	Changed      []Replayed `json:"changed"`
	// Unfaithful counts the calls whose content was not kept or that depended on files on disk.
	Unfaithful int        `json:"unfaithful"`
	Partial    []Replayed `json:"partial"`
}

// Again decides the recorded calls with another gate. Faults and plans are left out.
func Again(g *gate.Gate, files []ledger.File, f *Filter) (r Replay, err error) {
	var newly Count
	err = decisions(files, f, func(entry ledger.Entry, e *ledger.Event) {
		if slices.Contains(notByRules, e.Reason) {
			return
		}
		d := g.Replay(entry.Payload)
		call := Replayed{
			ID: entry.ShortID(), Agent: e.Agent, Tool: e.Tool, Target: e.Target, Partial: e.Partial,
			Before: e.Decision, After: verdict.Verdict(d.Verdict), Reason: verdict.Reason(d.Reason),
		}
		r.Before.add(call.Before)
		r.After.add(call.After)
		if call.Before != call.After {
			newly.add(call.After)
			r.Changed = listed(r.Changed, call)
		}
		if len(call.Partial) > 0 {
			r.Unfaithful++
			r.Partial = listed(r.Partial, call)
		}
	})
	r.NewlyAllowed, r.NewlyAsked, r.NewlyBlocked = newly.Allowed, newly.Asked, newly.Blocked
	return r, err
}

func listed(list []Replayed, call Replayed) []Replayed {
	if len(list) == maxListed {
		return list
	}
	return append(list, call)
}
