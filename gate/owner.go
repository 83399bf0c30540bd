package gate

import (
	"slices"
	"strings"
	"time"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/approvals"
	"github.com/oasis-rules/oasis/internal/config"
	"github.com/oasis-rules/oasis/internal/ledger"
	"github.com/oasis-rules/oasis/internal/plan"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
)

// Owner makes the changes that only the owner may ask for. Each is recorded
// before it takes effect. Never let a model reach it.
type Owner struct{ g *Gate }

// Owner returns the owner's side of the gate.
func (g *Gate) Owner() Owner { return Owner{g} }

// Record notes a change of policy in the ledger.
func (o Owner) Record(what, agent, target string) error {
	_, err := o.g.record(&ledger.Event{
		Kind: ledger.KindPolicy, What: what, Agent: render.Shorten(agent, 120), Target: render.Shorten(target, 400), Ruleset: o.g.Rules().Hash(),
	})
	return err
}

// Terms limits or widens an approval.
type Terms struct {
	Once bool
	For  time.Duration // 0: until revoked
	// Wide also covers other arguments, with the same programs, hosts and risks.
	Wide bool
}

// Permit approves a refused call by its id.
func (o Owner) Permit(id string, terms Terms) (*approvals.Entry, error) {
	refused, err := o.g.approvals.Refused(o.g.now())
	if err != nil {
		return nil, err
	}
	entry, err := approvals.ByID(refused, id)
	if err != nil {
		return nil, err
	}
	return entry, o.approve(entry, terms)
}

// Approve remembers an approval of a call before it is made.
func (o Owner) Approve(call Call, terms Terms) (*approvals.Entry, error) {
	j, err := o.g.judge(call, false)
	if err != nil {
		return nil, err
	}
	d := o.g.present(j)
	if d.Verdict == Block {
		return nil, i18n.Msg("allow.blocked", "prompt", d.Prompt)
	}
	j.keys = o.g.keys(j)
	entry := o.g.entry(j, &d)
	return entry, o.approve(entry, terms)
}

func (o Owner) approve(entry *approvals.Entry, terms Terms) error {
	entry.Once, entry.Wide, entry.Created, entry.Expires = terms.Once, terms.Wide, o.g.now(), time.Time{}
	if terms.For > 0 {
		entry.Expires = entry.Created.Add(terms.For)
	}
	what := "approval_added"
	if terms.Wide {
		what = "approval_widened"
	}
	if err := o.recordApproval(what, entry); err != nil {
		return err
	}
	return o.g.approvals.Add(entry)
}

func (o Owner) recordApproval(what string, entry *approvals.Entry) error {
	return o.Record(what, entry.Agent, entry.ID+" "+entry.Tool+" "+entry.Subject)
}

// Approvals lists the approvals in force and the refused calls that wait.
func (o Owner) Approvals() (approved, refused []*approvals.Entry, err error) {
	if approved, err = o.g.approvals.Approved(o.g.now()); err == nil {
		refused, err = o.g.approvals.Refused(o.g.now())
	}
	return approved, refused, err
}

// Revoke forgets an approval. That only tightens, so it is done even if it cannot be recorded.
func (o Owner) Revoke(id string) error {
	approved, err := o.g.approvals.Approved(o.g.now())
	if err != nil {
		return err
	}
	entry, err := approvals.ByID(approved, id)
	if err == nil {
		err = o.g.approvals.Remove(entry)
	}
	if err != nil {
		return err
	}
	return o.recordApproval("approval_revoked", entry)
}

// SetProfile sets an agent's profile or, with no agent, the default one.
// Like the other settings, it counts for gates opened afterwards.
func (o Owner) SetProfile(agent, profile string) error {
	if _, err := o.g.Rules().Profile(profile); err != nil {
		return err
	}
	if agent == "" {
		return o.set(agent, profile, "profile")
	}
	return o.set(agent, profile, "agents", agent, "profile")
}

// SetTool sets one of an agent's tools to "allow", "deny" or "default".
func (o Owner) SetTool(agent, tool, setting string) error {
	if !slices.Contains(policy.ToolSettings, policy.ToolSetting(setting)) {
		return i18n.Msg("ruleset.unknown_value", "value", setting, "known", policy.ToolSettings)
	}
	return o.set(agent, setting, "agents", agent, "tools", o.g.Rules().Canonical(tool))
}

// SetTrust sets the trust of a sender, named as "channel:id".
func (o Owner) SetTrust(sender string, trust Trust) error {
	if !slices.Contains(policy.Trusts, trust) {
		return i18n.Msg("ruleset.unknown_value", "value", trust, "known", policy.Trusts)
	}
	return o.set("", string(trust), "senders", sender)
}

func (o Owner) set(agent, value string, path ...string) error {
	if err := o.Record("config_set", agent, strings.Join(path, ".")+" = "+value); err != nil {
		return err
	}
	return config.Set(o.g.home, value, path...)
}

// Marks returns a conversation's marks and where each came from.
func (o Owner) Marks(call Call) (map[string]string, error) {
	state, err := o.g.conversations.Get(call.Host, call.Conversation)
	return state.Marks, err
}

// StorePlan makes a plan stand for the agent's scheduled job that call names.
func (o Owner) StorePlan(call Call, declared plan.Plan) (*plan.Plan, error) {
	call.Tool = plan.Tool
	if err := o.g.complete(&call); err != nil {
		return nil, err
	}
	p := &plan.Plan{Goal: declared.Goal, Steps: declared.Steps, Agent: call.Agent, Job: call.Job}
	riskiest, err := p.Assess(o.g.place(&call))
	if err != nil {
		return nil, err
	}
	if riskiest.Score >= rules.Blocked {
		return nil, i18n.Msg("allow.blocked", "prompt", riskiest.Findings[0].Rule.Text.In(o.g.lang))
	}
	if err := o.g.recordPlan(&call, p, ""); err != nil {
		return nil, err
	}
	return p, plan.OpenStanding(o.g.home).Put(p)
}
