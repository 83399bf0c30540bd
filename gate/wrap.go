package gate

import (
	"context"
	"crypto/rand"
)

// RefusedError is returned for a call that did not run. Its text is meant for the model.
type RefusedError struct{ Decision Decision }

func (e *RefusedError) Error() string { return e.Decision.Refusal }

// Wrap returns tool behind the gate: it runs only if the call is allowed, or if
// approve says yes to the decision's prompt. call gives the tool's name and
// context; its Params are replaced on each use. With a nil approve nobody can
// be asked. The result is scanned and sets the conversation's marks. In a string,
// a []byte or an error's text, real secrets are masked as by [Gate.Screen].
func Wrap[R any](g *Gate, call Call, approve func(context.Context, Decision) bool,
	tool func(context.Context, map[string]any) (R, error),
) func(context.Context, map[string]any) (R, error) {
	if approve == nil {
		call.Asker = NobodyAsks
	}
	return func(ctx context.Context, params map[string]any) (none R, _ error) {
		call := call
		call.Params, call.ID = params, rand.Text()
		d := g.Decide(call)
		if d.Verdict == Ask {
			d = g.answered(d, approve(ctx, d))
		}
		if d.Verdict != Allow {
			return none, &RefusedError{d}
		}
		result, err := tool(ctx, params)
		return screenResult(g, call, &d, result, err)
	}
}

// answered returns what a question comes to after the owner's yes or no.
func (g *Gate) answered(d Decision, yes bool) Decision {
	answer := Declined
	if yes {
		answer, d.Verdict = Approved, Allow
	} else {
		d.Refusal = g.lang.T("refusal.declined")
	}
	if g.options.Unrecorded {
		return d
	}
	if _, err := g.Answer(d.Ticket, answer); err != nil {
		return Fault(g.lang, err)
	}
	return d
}
