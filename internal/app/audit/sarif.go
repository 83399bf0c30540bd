package audit

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/oasis-rules/oasis/internal/base/sarif"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
)

// alert is a result with what decides whether there is room for it.
type alert struct {
	sarif.Result
	score  rules.Score
	number int
}

// levels lists SARIF's levels, the gravest first.
var levels = []string{"error", "warning", "note"}

// SARIF writes the refused calls, and those with a finding, as SARIF 2.1.0. A
// result's location is its line in the ledger. note says if any were left out.
func (n *Narrator) SARIF(w io.Writer, files []ledger.File, f *Filter) (note string, err error) {
	return n.sarifUpTo(sarif.MaxResults, w, files, f)
}

func (n *Narrator) sarifUpTo(limit int, w io.Writer, files []ledger.File, f *Filter) (note string, err error) {
	var alerts []alert
	count := 0
	err = decisions(files, f, func(entry ledger.Entry, e *ledger.Event) {
		if e.Decision != verdict.Block && len(e.Findings) == 0 {
			return
		}
		count++
		alerts = append(alerts, newAlert(entry, e, count))
		if len(alerts) == 2*limit {
			alerts = gravest(alerts, limit)
		}
	})
	if err != nil {
		return "", err
	}
	var (
		described []sarif.Rule
		results   []sarif.Result
		notes     []string
	)
	for _, a := range gravest(alerts, limit) {
		results = append(results, a.Result)
		if !slices.ContainsFunc(described, func(r sarif.Rule) bool { return r.ID == a.Rule }) {
			described = append(described, n.describe(&a))
		}
	}
	if count > limit {
		note = n.lang.T("log.sarif_cut", "max", limit, "count", count-limit)
		notes = []string{note}
	}
	if err := sarif.Write(w, string(n.lang), described, results, notes...); err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(w)
	return note, err
}

func newAlert(entry ledger.Entry, e *ledger.Event, number int) alert {
	a := alert{score: *cmp.Or(e.Score, new(rules.Blocked)), number: number}
	switch {
	case e.Decision == verdict.Block:
		a.Rule, a.Level = causes(e)[0], "error"
	case a.score >= rules.Risky:
		a.Rule, a.Level = e.Findings[0].Rule, "warning"
	default:
		a.Rule, a.Level = e.Findings[0].Rule, "note"
	}
	a.Message = render.Escape(fmt.Sprintf("%s (%s): %s %s", e.Decision, e.Reason, e.Tool, e.Target))
	a.URI, a.Line = "ledger/"+url.PathEscape(filepath.Base(entry.File.Path)), entry.Line
	a.Fingerprint = entry.Nonce[:16]
	a.Properties = map[string]any{
		"record": entry.ID, "time": entry.Timestamp, "host": e.Host, "agent": e.Agent, "score": a.score,
	}
	return a
}

// gravest keeps the alerts of the highest levels, and of those the latest, in the ledger's order.
func gravest(alerts []alert, limit int) []alert {
	if len(alerts) <= limit {
		return alerts
	}
	slices.SortFunc(alerts, func(a, b alert) int {
		return cmp.Or(slices.Index(levels, a.Level)-slices.Index(levels, b.Level), b.number-a.number)
	})
	alerts = alerts[:limit]
	slices.SortFunc(alerts, func(a, b alert) int { return a.number - b.number })
	return alerts
}

func (n *Narrator) describe(a *alert) sarif.Rule {
	described := sarif.Rule{ID: a.Rule, Severity: float64(max(a.score, rules.Notable))}
	described.Text, _ = n.cause(a.Rule)
	if rule := n.rules.Rule(a.Rule); rule != nil {
		described.Help, described.Severity = rule.Advice.In(n.lang), float64(rule.Score)
	}
	return described
}
