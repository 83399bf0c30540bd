// Package audit answers questions about the ledger: what happened, which rules
// interrupt most, and what other rules would have decided.
package audit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/config"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
)

// Filter picks records. Its zero value picks all.
type Filter struct {
	Agent        string
	Decision     verdict.Verdict
	Since, Until time.Time
}

// Keeps reports whether a record passes.
func (f *Filter) Keeps(entry ledger.Entry) bool {
	if at := entry.Time(); at.Before(f.Since) || !f.Until.IsZero() && !at.Before(f.Until) {
		return false
	}
	if f.Agent == "" && f.Decision == "" {
		return true
	}
	e := entry.Event()
	return (f.Agent == "" || f.Agent == e.Agent) && (f.Decision == "" || f.Decision == e.Decision)
}

// ParseTime reads an age such as 2h or 7d, a local date or time, or RFC 3339.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if age, err := config.ParseDuration(text); err == nil {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, i18n.Msg("log.bad_time", "value", text)
}

// decisions calls visit with each decision that passes the filter.
func decisions(files []ledger.File, f *Filter, visit func(ledger.Entry, *ledger.Event)) error {
	return ledger.Each(files, func(entry ledger.Entry) {
		if e := entry.Event(); e.Kind == ledger.KindDecision && f.Keeps(entry) {
			visit(entry, e)
		}
	})
}

// cause returns the rule behind a question or refusal or, if none is, its reason code.
func cause(e *ledger.Event) string {
	byRule := []verdict.Reason{verdict.RiskFound, verdict.RuleBlocked, verdict.CannotAsk}
	if len(e.Findings) > 0 && slices.Contains(byRule, e.Reason) {
		return e.Findings[0].Rule
	}
	return string(e.Reason)
}

// Count is how calls were decided.
type Count struct {
	Cause   string `json:"cause,omitempty"`
	Allowed int    `json:"allow"`
	Asked   int    `json:"ask"`
	Blocked int    `json:"block"`
}

func (c *Count) add(decision verdict.Verdict) {
	switch decision {
	case verdict.Allow:
		c.Allowed++
	case verdict.Ask:
		c.Asked++
	case verdict.Block:
		c.Blocked++
	}
}

// Summary is the decisions in all, and the interruptions by cause, most first.
type Summary struct {
	Total  Count    `json:"total"`
	Causes []*Count `json:"causes"`
}

// Summarise counts the decisions in files.
func Summarise(files []ledger.File, f *Filter) (s Summary, err error) {
	byCause := map[string]*Count{}
	err = decisions(files, f, func(_ ledger.Entry, e *ledger.Event) {
		if s.Total.add(e.Decision); e.Decision != verdict.Allow {
			name := cause(e)
			byCause[name] = cmp.Or(byCause[name], &Count{Cause: name})
			byCause[name].add(e.Decision)
		}
	})
	s.Causes = slices.SortedFunc(maps.Values(byCause), func(a, b *Count) int {
		return cmp.Or(b.Asked+b.Blocked-a.Asked-a.Blocked, cmp.Compare(a.Cause, b.Cause))
	})
	return s, err
}

// maxListed bounds each list of a replay; the counts are complete.
const maxListed = 10_000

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

// Again decides the recorded calls with another gate. Faults and plans are not
// decisions of the rules, and are left out.
func Again(g *gate.Gate, files []ledger.File, f *Filter) (r Replay, err error) {
	err = decisions(files, f, func(entry ledger.Entry, e *ledger.Event) {
		if slices.Contains([]verdict.Reason{verdict.Fault, verdict.PlanProposed, verdict.PlanInvalid}, e.Reason) {
			return
		}
		d := g.Replay(entry.Payload)
		call := Replayed{entry.ShortID(), e.Agent, e.Tool, e.Target, e.Decision, verdict.Verdict(d.Verdict), verdict.Reason(d.Reason), e.Partial}
		r.Before.add(call.Before)
		if r.After.add(call.After); call.Before != call.After {
			*map[verdict.Verdict]*int{verdict.Allow: &r.NewlyAllowed, verdict.Ask: &r.NewlyAsked, verdict.Block: &r.NewlyBlocked}[call.After]++
			r.Changed = append(r.Changed, call)[:min(len(r.Changed)+1, maxListed)]
		}
		if len(e.Partial) > 0 {
			r.Unfaithful++
			r.Partial = append(r.Partial, call)[:min(r.Unfaithful, maxListed)]
		}
	})
	return r, err
}
