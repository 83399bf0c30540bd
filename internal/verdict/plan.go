package verdict

import (
	"time"

	"github.com/oasis-rules/oasis/rules"
)

// Plan is a task and the calls that it needs.
type Plan struct {
	Goal  string `json:"goal"`
	Steps []Step `json:"steps"`

	// The rest is set by OASIS, never taken from the agent.

	Record  string    `json:"record,omitempty"` // id of the intent record
	Agent   string    `json:"agent,omitempty"`
	Turn    string    `json:"turn,omitempty"`
	Job     string    `json:"job,omitempty"` // of a standing plan
	Expires time.Time `json:"expires,omitzero"`
}

// Step is a tool and what it may be used on: a command, a path glob, a URL
// prefix, a domain or a recipient.
type Step struct {
	Tool   string `json:"tool"`
	Target string `json:"target"`
	// Score and Risks are what the owner was shown.
	Score rules.Score `json:"score,omitzero"`
	Risks []string    `json:"risks,omitempty"`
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
