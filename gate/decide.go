package gate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/approvals"
	"github.com/oasis-rules/oasis/internal/conversation"
	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/internal/plan"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/internal/tools"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// judgement is a call on its way to a decision.
type judgement struct {
	Call
	policy.Verdict
	facts    policy.Facts
	result   score.Result
	state    conversation.State
	keys     approvals.Keys
	approval *approvals.Entry
	proposed *plan.Plan
}

// Check decides a call and changes nothing.
func (g *Gate) Check(call Call) Decision {
	j, err := g.judge(call, !g.noApprovals())
	if err != nil {
		return Fault(g.lang, err)
	}
	return g.present(j)
}

// CheckText looks for injection wording in a text.
func (g *Gate) CheckText(text string) Decision {
	result, err := g.scoreText(text)
	if err != nil {
		return Fault(g.lang, err)
	}
	j := &judgement{result: result, facts: policy.Facts{Trust: Operator}}
	j.result.Known, j.facts.Call = true, &j.result
	j.Verdict = policy.Decide(&j.facts)
	return g.present(j)
}

// Decide decides a call that is about to run, and records the decision. A call
// that cannot be recorded is refused unless it only reads.
func (g *Gate) Decide(call Call) Decision {
	j, err := g.judge(call, true)
	if err != nil {
		g.recordFault(call, err)
		return Fault(g.lang, err)
	}
	d := g.present(j)
	if policy.OnlyContains(&j.result) && d.Verdict == Allow {
		return d // the calls inside it are recorded
	}
	if d.Record, err = g.recordDecision(j, &d); err != nil && d.Verdict != Block && (j.result.Class != rules.ClassRead || d.Verdict == Ask) {
		return Fault(g.lang, i18n.Msg("fault.ledger", "cause", err))
	}
	if err := g.follow(j, &d); err != nil {
		return Fault(g.lang, err)
	}
	return d
}

// follow makes the changes of state that come with a decision.
func (g *Gate) follow(j *judgement, d *Decision) error {
	switch {
	case j.Reason == policy.CannotAsk && j.proposed == nil:
		entry := g.entry(j, d)
		first, err := g.approvals.Refuse(entry)
		d.Permit, d.Repeated = entry.ID, !first
		return err
	case d.Verdict == Block:
		return nil
	case d.Verdict == Ask:
		d.Ticket = g.ticket(j, d)
	case j.Reason == policy.Remembered && j.approval.Once:
		if g.approvals.Remove(j.approval) != nil {
			return i18n.Msg("allow.used", "id", j.approval.ID)
		}
	}
	if j.result.Tags.Has(effect.Delegates) && !j.Subagent {
		return g.Delegate(j.Call)
	}
	return nil
}

// complete fills in a call's defaults.
func (g *Gate) complete(call *Call) (err error) {
	if call.Tool == "" {
		return i18n.Msg("fault.no_tool")
	}
	call.Trust, call.Asker = g.TrustOf(*call), cmp.Or(call.Asker, OASISAsks)
	if !slices.Contains(policy.Trusts, call.Trust) {
		return i18n.Msg("ruleset.unknown_value", "value", call.Trust, "known", policy.Trusts)
	}
	if call.Dir, err = filepath.Abs(cmp.Or(call.Dir, call.Workspace)); err == nil {
		call.Workspace, err = filepath.Abs(cmp.Or(call.Workspace, call.Dir))
	}
	return err
}

func (call *Call) scored() score.Call {
	return score.Call{Tool: call.Tool, Params: call.Params, Dir: call.Dir, Workspace: call.Workspace, OwnChats: call.OwnChats}
}

// judge gathers the facts of a call and decides on them.
func (g *Gate) judge(call Call, useApprovals bool) (j *judgement, err error) {
	if err = g.complete(&call); err != nil {
		return nil, err
	}
	j = &judgement{Call: call}
	if j.state, err = g.conversations.Get(call.Host, call.Conversation); err != nil {
		return nil, err
	}
	if call.Subagent {
		j.Trust = cmp.Or(j.state.Delegator, Public)
	}
	if err = g.gather(j, j.state.Marks); err != nil {
		return nil, err
	}
	if j.facts.Profile.NeedsPlan && strings.EqualFold(call.Tool, plan.Tool) {
		g.propose(j)
		return j, nil
	}
	if j.facts.Profile.NeedsPlan && policy.NeedsStep(&j.result) {
		if j.facts.Plan, err = g.fit(j); err != nil {
			return nil, err
		}
	}
	if j.Verdict = policy.Decide(&j.facts); !useApprovals || j.Decision != Ask && j.Reason != policy.CannotAsk {
		return j, nil
	}
	j.keys = g.keys(j)
	if j.approval, err = g.approvals.Find(j.keys, g.now()); j.approval != nil {
		j.facts.Approval = &policy.Approval{ID: j.approval.ID, Despite: j.approval.Marks}
		j.Verdict = policy.Decide(&j.facts)
	}
	return j, err
}

func (g *Gate) keys(j *judgement) approvals.Keys {
	return approvals.KeysOf(j.Agent, j.Dir, tools.Essential(g.Rules().Tool(j.result.Tool), j.result.Params), &j.result)
}

// gather scores the call and notes the facts that need no stored state.
func (g *Gate) gather(j *judgement, marks policy.Marks) (err error) {
	if j.result, err = g.scorer.Call(j.scored()); err != nil {
		return err
	}
	j.facts = policy.Facts{
		Call: &j.result, Tool: g.config.ToolSetting(g.Rules(), j.Agent, j.result.Tool), Trust: j.Trust, Asker: j.Asker, Marks: marks,
	}
	j.facts.Profile, err = g.Rules().Profile(g.Profile(j.Agent))
	if j.Trust != Operator || j.facts.Profile.NoCredentials {
		j.facts.SweptSecret = j.result.SweptSecret()
	}
	return err
}
