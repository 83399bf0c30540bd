// Package policy turns a score into a decision. Deciding is a pure function of
// [Facts]: it reads no file, clock or setting.
package policy

import (
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// Trust is how far the sender of a turn is trusted. A host adapter sets it;
// nothing in a message can.
type Trust string

// The levels of trust.
const (
	Operator Trust = "operator" // the owner, and jobs that the owner scheduled
	Direct   Trust = "direct"   // another identified person in a private chat
	Public   Trust = "public"   // anyone else
)

// Trusts lists the levels, highest first.
var Trusts = []Trust{Operator, Direct, Public}

// Asker says who can put a question to the owner.
type Asker string

// The askers.
const (
	OASISAsks  Asker = "oasis"  // OASIS owns the prompt
	HostAsks   Asker = "host"   // the host has its own approval flow and will show a question
	NobodyAsks Asker = "nobody" // a question would be lost
)

// ToolSetting is the owner's word on one tool of one agent.
type ToolSetting string

// The tool settings.
const (
	ToolDefault ToolSetting = "default"
	ToolAllowed ToolSetting = "allow" // the profile neither bars it nor asks below 0.5
	ToolDenied  ToolSetting = "deny"
)

// ToolSettings lists the settings.
var ToolSettings = []ToolSetting{ToolAllowed, ToolDenied, ToolDefault}

// The marks that stay on a conversation.
const (
	MarkOutside  = "outside"
	MarkInjected = "injected"
	MarkSecret   = "secret"
)

// Marks maps each mark that is set to where it came from.
type Marks map[string]string

// Has reports whether a mark is set.
func (m Marks) Has(mark string) bool {
	_, set := m[mark]
	return set
}

// PlanFit is how a call stands to the approved plan.
type PlanFit struct {
	// Refusal is why no step covers the call, or empty.
	Refusal Reason `json:"refusal,omitempty"`
	// Record is the plan's id in the ledger, and Step counts from 1.
	Record string `json:"record,omitempty"`
	Step   int    `json:"step,omitzero"`
	// Riskier is set if the call has a risk that its step was not approved with.
	Riskier bool `json:"riskier,omitzero"`
}

// Approval is a remembered approval of the call.
type Approval struct {
	ID string `json:"id"`
	// Despite lists the marks that the owner knew of in permitting the call.
	Despite []string `json:"despite,omitempty"`
}

// Facts is everything that a decision depends on.
type Facts struct {
	Call     *score.Result
	Profile  rules.Profile
	Tool     ToolSetting
	Trust    Trust
	Asker    Asker
	Marks    Marks
	Plan     PlanFit
	Approval *Approval
	// SweptSecret is a secret file that the call's search would pass through.
	SweptSecret string
}

// Decision is what happens to a call.
type Decision string

// The decisions. Allow means "no objection": the host may still ask.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Block Decision = "block"
)

// Reason is the stable code of why.
type Reason string

// The reasons.
const (
	NoRisk       Reason = "no_risk"
	Housekeeping Reason = "housekeeping"
	UnknownTool  Reason = "unknown_tool"
	Remembered   Reason = "remembered"
	InPlan       Reason = "in_plan"

	ExecuteTool  Reason = "execute_tool"
	RiskFound    Reason = "risk_found"
	Injected     Reason = "injected_content"
	SecretRead   Reason = "secret_read"
	PlanProposed Reason = "plan_proposed"

	RuleBlocked       Reason = "rule_blocked"
	CannotAsk         Reason = "cannot_ask"
	ToolRefused       Reason = "tool_denied"
	ShellDenied       Reason = "shell_denied"
	CredentialsDenied Reason = "credentials_denied"
	PathDenied        Reason = "path_denied"
	DomainDenied      Reason = "domain_denied"
	UntrustedToSink   Reason = "untrusted_to_critical_sink"
	SenderUntrusted   Reason = "sender_untrusted"
	PlanMissing       Reason = "plan_missing"
	IntentDrift       Reason = "intent_drift"
	PlanExpired       Reason = "plan_expired"
	PlanInvalid       Reason = "plan_invalid"
	Fault             Reason = "fault"
)

// Verdict is a decision and its grounds.
type Verdict struct {
	Decision Decision
	Reason   Reason
	Score    rules.Score
	// Detail is the path, host or tool that a refusal is about.
	Detail string
	// Marks lists the marks that made the decision stricter.
	Marks []string
}
