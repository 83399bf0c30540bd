package openclaw

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
)

const (
	// maxDescription is the host's limit; it cuts what is longer.
	maxDescription = 512
	askTimeoutMs   = 300_000
	// probeTool is the call that `oasis doctor` sends through the gateway.
	probeTool = "oasis_probe"
	// ProbeAnswer is the refusal which shows that a probe came all the way.
	ProbeAnswer = "OASIS is live"
)

// Answer is what the plugin applies.
type Answer struct {
	Block           bool      `json:"block,omitzero"`
	BlockReason     string    `json:"blockReason,omitempty"`
	RequireApproval *question `json:"requireApproval,omitempty"`
	Ticket          string    `json:"ticket,omitempty"`
	// Watch asks for the call's result.
	Watch bool `json:"watch,omitzero"`
	// ToolResult is what the plan tool returns if it runs.
	ToolResult string  `json:"toolResult,omitempty"`
	Notice     *notice `json:"notice,omitempty"`

	IsReply bool        `json:"isReply,omitzero"`
	Resolve *resolution `json:"resolve,omitempty"`
	Text    string      `json:"text,omitempty"`
}

type question struct {
	Title            string   `json:"title"`
	Description      string   `json:"description"`
	Severity         string   `json:"severity"`
	AllowedDecisions []string `json:"allowedDecisions"`
	TimeoutMs        int      `json:"timeoutMs"`
}

// notice is a message for the owner, which the model does not see.
type notice struct {
	Channel   string `json:"channel"`
	To        string `json:"to"`
	AccountID string `json:"accountId,omitempty"`
	Text      string `json:"text"`
}

var answers = map[string]gate.Answer{
	"allow-once": gate.Approved, "allow-always": gate.Always, "deny": gate.Declined, "timeout": gate.Unanswered, "cancelled": gate.Undelivered,
}

// Handle answers one message. rerender brings the installed rules up to date
// after the owner has changed a setting in chat.
func Handle(g *gate.Gate, m *Message, rerender func() error) (Answer, error) {
	switch m.Hook {
	case "before_tool_call":
		return beforeToolCall(g, m)
	case "after_tool_call":
		return Answer{}, g.Observe(m.call(), gate.Outcome{Content: []any{m.Event.Result, m.Event.Error}, Failed: m.Event.Error != "", Unscanned: m.Event.Unscanned})
	case "resolution":
		permit, err := g.Answer(m.Event.Ticket, answers[m.Event.Decision])
		return Answer{Notice: m.notice(g.Lang(), "", permit)}, err
	case "message_received":
		if m.Ctx.SenderID == "" {
			return Answer{}, nil // from the gateway's own clients
		}
		return Answer{}, g.Receive(m.sender(), m.Event.Content)
	case "before_prompt_build":
		if trust := g.TrustOf(m.sender()); m.Ctx.SenderID != "" && trust != gate.Operator && len(m.Owners) > 0 {
			return Answer{Text: g.Lang().T("chat.untrusted", "trust", trust)}, nil
		}
		return Answer{}, nil
	case "before_reset", "session_end":
		// A subagent's end, a restart and a compaction all leave the conversation's content in place.
		if m.Session.Spawned || !slices.Contains([]string{"", "new", "reset", "idle", "daily", "deleted"}, m.Event.Reason) {
			return Answer{}, nil
		}
		return Answer{}, g.Reset(m.sender())
	case "before_dispatch":
		return m.reply(g.Lang()), nil
	case "command":
		return Answer{Text: command(g, m, rerender)}, nil
	}
	return Answer{}, i18n.Msg("hook.unknown_event", "name", m.Hook)
}

func beforeToolCall(g *gate.Gate, m *Message) (Answer, error) {
	call, lang := m.call(), g.Lang()
	switch {
	case m.Session.Key == "" && m.Session.GuardedAs == "":
		return Answer{}, i18n.Msg("hook.no_session")
	case m.Session.GuardedAs == "" && call.Subagent:
		return Answer{}, nil
	case m.Session.GuardedAs == "":
		return Answer{}, g.Delegate(call)
	case call.Tool == probeTool:
		return Answer{Block: true, BlockReason: ProbeAnswer}, nil
	case call.Tool == "tool_call":
		return Answer{}, nil // the host fires the hook again for the call inside
	}
	d := g.Decide(call)
	switch d.Verdict {
	case gate.Allow:
		if call.Tool == gate.PlanTool {
			return Answer{Watch: true, ToolResult: lang.T("chat.no_plan_needed")}, nil
		}
		return Answer{Watch: true}, nil
	case gate.Ask:
		return ask(lang, &d), nil
	default:
	}
	answer := Answer{Block: true, BlockReason: d.Refusal}
	if !d.Repeated {
		d.View.Notes = nil
		answer.Notice = m.notice(lang, d.View.Title()+"\n"+d.View.Chat(2*maxDescription, ""), d.Permit)
	}
	return answer, nil
}

func ask(lang i18n.Lang, d *gate.Decision) Answer {
	q := &question{Title: d.View.Title(), Severity: "info", AllowedDecisions: []string{"allow-once", "allow-always", "deny"}, TimeoutMs: askTimeoutMs}
	if d.Score >= rules.Risky {
		q.Severity = "warning"
	}
	answer := Answer{RequireApproval: q, Ticket: d.Ticket}
	if d.Reason == gate.ReasonPlanProposed {
		q.AllowedDecisions, answer.ToolResult, d.View.Findings = []string{"allow-once", "deny"}, lang.T("chat.plan_approved"), nil
	}
	q.Description = d.View.Chat(maxDescription, lang.T("prompt.answer"))
	return answer
}

// notice tells the owner how to permit a refused call, on the call's own channel if they are there.
func (m *Message) notice(lang i18n.Lang, what, permit string) *notice {
	if permit == "" {
		return nil
	}
	n := &notice{Text: what + lang.T("chat.permit", "id", permit, "agent", render.Code(m.Session.GuardedAs))}
	for _, owner := range slices.Backward(m.Owners) {
		channel, to, ok := strings.Cut(owner, ":")
		if from := m.Ctx.Requester; ok && from != nil && from.Channel == channel {
			n.Channel, n.To, n.AccountID = channel, to, from.AccountID
		} else if ok && n.AccountID == "" {
			n.Channel, n.To = channel, to
		}
	}
	return n
}
