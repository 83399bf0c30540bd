package gate

import (
	"slices"

	"github.com/oasis-rules/oasis/internal/ledger"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/score"
)

// Replay decides a recorded call again, under this gate's rules and profiles
// and with the sender, marks, approval and plan that it had then.
func (g *Gate) Replay(e *ledger.Event) Decision {
	j := &judgement{Call: Call{
		Tool: e.Tool, Params: e.Params, Dir: e.Dir, Workspace: e.Workspace, Host: e.Host, Agent: e.Agent, Trust: e.Trust, OwnChats: e.OwnChats, Asker: e.Asker,
	}}
	err := g.complete(&j.Call)
	if err == nil {
		err = g.gather(j, e.Marks)
	}
	if err != nil {
		return Fault(g.lang, err)
	}
	if len(e.Partial) > 0 {
		g.keepFindings(&j.result, e.Findings)
	}
	j.facts.Approval, j.facts.Plan = e.Approval, policy.PlanFit{Refusal: policy.PlanMissing}
	if e.Fit != nil {
		j.facts.Plan = *e.Fit
	}
	j.Verdict = policy.Decide(&j.facts)
	return g.present(j)
}

// keepFindings adds the recorded findings that a partial record can no longer
// produce, at today's scores. Lost evidence must not read as "newly allowed".
func (g *Gate) keepFindings(result *score.Result, recorded []ledger.Finding) {
	for _, old := range recorded {
		rule := g.Rules().Rule(old.Rule)
		if rule != nil && !slices.ContainsFunc(result.Findings, func(f score.Finding) bool { return f.Rule == rule }) {
			result.Findings = append(result.Findings, score.Finding{Rule: rule, Match: old.Match})
			result.Score = max(result.Score, rule.Score)
		}
	}
}
