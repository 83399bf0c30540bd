package gate

import (
	"fmt"

	"github.com/oasis-rules/oasis/internal/conversation"
	"github.com/oasis-rules/oasis/internal/ledger"
	"github.com/oasis-rules/oasis/internal/plan"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
)

// maxPlanPrompt is the room for a plan in a chat's approval prompt, less the line on how to answer.
const maxPlanPrompt = 440

func (g *Gate) place(call *Call) plan.Place { return plan.Place{Scorer: g.scorer, Call: call.scored()} }

// current returns the plan that binds a call, or nil.
func (g *Gate) current(j *judgement) (*plan.Plan, error) {
	if p := j.state.Plan; p != nil && (j.Subagent || p.Agent == j.Agent && p.Turn == j.Turn) {
		return p, nil
	}
	if j.Job == "" {
		return nil, nil //nolint:nilnil // having no plan is not an error
	}
	return plan.OpenStanding(g.home).For(j.Agent, j.Job)
}

func (g *Gate) fit(j *judgement) (policy.PlanFit, error) {
	p, err := g.current(j)
	return p.Fit(g.place(&j.Call), &j.result, g.now()), err
}

// propose judges a call of the plan tool.
func (g *Gate) propose(j *judgement) {
	j.Verdict, j.proposed = policy.Verdict{Decision: Block, Reason: policy.PlanInvalid}, &plan.Plan{}
	if j.Trust != Operator {
		j.Reason, j.Detail = policy.SenderUntrusted, plan.Tool
		return
	}
	if j.Asker == NobodyAsks || j.Subagent {
		j.Detail = g.lang.T("plan.cannot_ask")
		return
	}
	var declared plan.Plan
	err := asJSON(j.Params, &declared)
	if err == nil {
		j.proposed = &plan.Plan{Goal: declared.Goal, Steps: declared.Steps, Agent: j.Agent, Turn: j.Turn}
		riskiest, fault := j.proposed.Assess(g.place(&j.Call))
		if err = fault; err == nil && riskiest.Score >= j.result.Score {
			j.result.Score, j.result.Findings = riskiest.Score, riskiest.Findings
		}
	}
	size := 0
	for _, line := range g.planLines(j) {
		size += render.Units(render.Escape(line)) + 1
	}
	switch j.Score = j.result.Score; {
	case err != nil:
		j.Detail = g.lang.Error(err)
	case j.Score >= rules.Blocked:
		j.Reason = policy.RuleBlocked
	case size > maxPlanPrompt:
		j.Detail = g.lang.T("plan.too_long", "size", size, "max", maxPlanPrompt)
	default:
		j.Decision, j.Reason = Ask, policy.PlanProposed
	}
}

// planLines shows a proposed plan whole.
func (g *Gate) planLines(j *judgement) []string {
	lines := []string{g.lang.T("plan.goal", "goal", render.Code(g.masked(j.proposed.Goal, "")))}
	for i, step := range j.proposed.Steps {
		line := fmt.Sprintf("%d. %s", i+1, render.Code(g.masked(step.Tool+" "+step.Target, "")))
		if step.Score > 0 {
			line += " (" + step.Score.String() + ")"
		}
		lines = append(lines, line)
	}
	if findings := j.result.Findings; len(findings) > 0 {
		lines = append(lines, "• "+render.Shorten(findings[0].Rule.Text.In(g.lang), 70))
	}
	if old := j.state.Plan; old != nil && old.Turn == j.Turn {
		lines = append(lines, g.lang.T("plan.replaces"))
	}
	if marks := j.state.Marks; marks.Has(policy.MarkInjected) {
		lines = append(lines, "⚠️ "+g.lang.T("mark.injected"))
	} else if marks.Has(policy.MarkOutside) {
		lines = append(lines, "⚠️ "+g.lang.T("mark.outside"))
	}
	return lines
}

// adopt records an approved plan and binds the conversation to it.
func (g *Gate) adopt(t *ticket) error {
	t.Plan.Expires = g.now().Add(g.config.PlanDuration())
	if err := g.recordPlan(&t.Call, t.Plan, t.Record); err != nil {
		return err
	}
	return g.conversations.Update(t.Call.Host, t.Call.Conversation, func(s *conversation.State) { s.Plan = t.Plan })
}

// recordPlan writes the intent record that later calls cite.
func (g *Gate) recordPlan(call *Call, p *plan.Plan, about string) (err error) {
	shown := *p
	shown.Goal, shown.Steps = g.masked(p.Goal, ""), nil
	for _, step := range p.Steps {
		step.Target = g.masked(step.Target, "")
		shown.Steps = append(shown.Steps, step)
	}
	e := call.event(ledger.KindPlan)
	e.About, e.Plan, e.Target, e.Ruleset = about, &shown, render.Shorten(shown.Goal, 80), g.Rules().Hash()
	p.Record, err = g.record(e)
	return err
}
