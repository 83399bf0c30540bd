package gate

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/approvals"
	"github.com/oasis-rules/oasis/internal/ledger"
	"github.com/oasis-rules/oasis/internal/plan"
)

// Answer is what became of a question.
type Answer string

// The answers.
const (
	Approved   Answer = "approved"
	Always     Answer = "always" // approved, and to be remembered for exactly this call
	Declined   Answer = "declined"
	Unanswered Answer = "unanswered"
	// Undelivered means that the question never reached the owner, who can permit the call later.
	Undelivered Answer = "undelivered"
)

// ticket is what must be known of a question when its answer comes.
type ticket struct {
	Call   Call             `json:"call"`
	Record string           `json:"record"`
	Entry  *approvals.Entry `json:"entry"`
	Plan   *plan.Plan       `json:"plan"`
}

func (g *Gate) entry(j *judgement, d *Decision) *approvals.Entry {
	stored := ledger.Event{Tool: j.result.Tool} // like the ledger, an entry keeps no content
	g.describe(&stored, j.result.Params)
	return &approvals.Entry{
		ID: cmp.Or(ledger.ShortID(d.Record), approvals.NewID()), Agent: j.Agent, Tool: j.result.Tool, Subject: stored.Target, Dir: j.Dir,
		Score: d.Score, Keys: j.keys, Marks: j.Marks, Created: g.now(),
	}
}

func (g *Gate) ticket(j *judgement, d *Decision) string {
	t := ticket{Call: j.Call, Record: d.Record, Entry: g.entry(j, d), Plan: j.proposed}
	t.Call.Params = nil
	data, _ := json.Marshal(t, jsontext.AllowInvalidUTF8(true)) // has only plain fields
	return string(data)
}

// Answer records the reply to a question and acts on it. After [Undelivered]
// it returns the id with which the owner can permit the call, unless they
// have been given it before.
func (g *Gate) Answer(decisionTicket string, answer Answer) (permit string, err error) {
	var t ticket
	if json.Unmarshal([]byte(decisionTicket), &t) != nil || t.Entry == nil {
		return "", i18n.Msg("fault.bad_ticket")
	}
	e := t.Call.event(ledger.KindAnswer)
	e.About, e.What = t.Record, string(answer)
	if _, err := g.record(e); err != nil {
		return "", err
	}
	switch {
	case t.Plan != nil:
		if answer == Approved {
			return "", g.adopt(&t)
		}
	case answer == Always:
		t.Entry.Marks = nil // a later mark must still make the call ask
		return "", g.approvals.Add(t.Entry)
	case answer == Undelivered:
		if first, err := g.approvals.Refuse(t.Entry); err != nil || first {
			return t.Entry.ID, err
		}
	}
	return "", nil
}

// RefusedError is returned for a call that did not run. Its text is meant for the model.
type RefusedError struct{ Decision Decision }

func (e *RefusedError) Error() string { return e.Decision.Refusal }

// Wrap returns tool behind the gate: it runs only if the call is allowed, or if
// approve says yes to the decision's prompt. call gives the tool's name and
// context; its Params are replaced on each use. With a nil approve nobody can
// be asked. The result is scanned and sets the conversation's marks.
func Wrap[R any](g *Gate, call Call, approve func(context.Context, Decision) bool,
	tool func(context.Context, map[string]any) (R, error),
) func(context.Context, map[string]any) (R, error) {
	if approve == nil {
		call.Asker = NobodyAsks
	}
	return func(ctx context.Context, params map[string]any) (result R, err error) {
		call := call
		if err := asJSON(params, &call.Params); err != nil {
			return result, &RefusedError{Fault(g.lang, err)}
		}
		d := g.Decide(call)
		if d.Verdict == Ask {
			answer := Declined
			if d.Refusal = g.lang.T("refusal.declined"); approve(ctx, d) {
				answer, d.Verdict = Approved, Allow
			}
			if _, err := g.Answer(d.Ticket, answer); err != nil {
				d = Fault(g.lang, err)
			}
		}
		if d.Verdict != Allow {
			return result, &RefusedError{d}
		}
		result, err = tool(ctx, params)
		outcome := Outcome{Record: d.Record, Failed: err != nil}
		if err != nil {
			outcome.Content = err.Error()
		} else if data, ok := any(result).([]byte); ok {
			outcome.Content = string(data)
		} else {
			_ = asJSON(result, &outcome.Content) // what JSON cannot hold, no model is shown
		}
		if fault := g.Observe(call, outcome); fault != nil {
			var none R
			return none, fault
		}
		return result, err
	}
}

// asJSON converts Go values, such as a []string, to the types that JSON decodes to.
func asJSON[T any](value any, into *T) error {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	var fresh T
	err = json.Unmarshal(data, &fresh)
	*into = fresh
	return err
}
