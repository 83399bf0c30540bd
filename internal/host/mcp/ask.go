package mcp

import (
	"crypto/rand"
	"maps"
	"strings"
	"time"

	"github.com/oasis-rules/oasis/gate"
)

const (
	// ownPrefix marks our request ids and states. What follows is random, so
	// neither the server nor a model can forge one.
	ownPrefix = "oasis-"
	inputKey  = "oasis"
	maxWait   = 10 * time.Minute
)

// question is a call that waits for the person's answer.
type question struct {
	*request
	timer *time.Timer
}

// fingerprint ties an answer to one call.
func (r *request) fingerprint() string { return string(encode([]any{r.call.Tool, r.call.Params})) }

// ask puts a call to the person. Up to 2025-11-25 that is a request of ours;
// from 2026-07-28 it is the returned result, and the client calls again.
func (p *proxy) ask(r *request) []byte {
	token := ownPrefix + rand.Text()
	form := map[string]any{"message": r.decision.View.Summary(), "requestedSchema": map[string]any{"type": "object", "properties": map[string]any{}}}
	p.mu.Lock()
	p.questions[token] = &question{r, time.AfterFunc(maxWait, func() { p.drop(token, true) })}
	p.mu.Unlock()
	if !r.modern {
		p.client.send(message(map[string]any{"id": token, "method": "elicitation/create", "params": form}))
		return nil
	}
	form["mode"] = "form"
	return message(map[string]any{"id": r.id, "result": map[string]any{
		"resultType": "input_required", "requestState": token,
		"inputRequests": map[string]any{inputKey: map[string]any{"method": "elicitation/create", "params": form}},
	}})
}

// take returns a question once only.
func (p *proxy) take(token string) *question {
	p.mu.Lock()
	defer p.mu.Unlock()
	q := p.questions[token]
	if delete(p.questions, token); q != nil {
		q.timer.Stop()
	}
	return q
}

// record notes the person's answer, and returns the refusal unless the call may run.
func (p *proxy) record(q *question, answer object, r *request) []byte {
	verdict := gate.Declined
	if answer.text("action") == "accept" {
		verdict = gate.Approved
	}
	if _, err := p.gate().Answer(q.decision.Ticket, verdict); err != nil {
		return r.refusal(gate.Fault(p.gate().Lang(), err).Refusal)
	}
	if verdict == gate.Declined {
		return r.refusal(p.gate().Lang().T("refusal.declined"))
	}
	r.decision, r.approved = q.decision, true
	p.track(r)
	return nil
}

// takeAnswer handles the client's response to a request of ours, and reports whether it was one.
func (p *proxy) takeAnswer(f frame) bool {
	token := f.text("id")
	if !strings.HasPrefix(token, ownPrefix) {
		return false
	}
	if q := p.take(token); q != nil && !q.modern {
		if refusal := p.record(q, f.child("result"), q.request); refusal != nil {
			p.client.send(refusal)
		} else {
			p.server.send(append(q.raw.Clone(), '\n'))
		}
	}
	return true
}

// takeQuestion returns the question that a repeated call answers, or nil.
func (p *proxy) takeQuestion(r *request) *question {
	if q := p.take(r.params.text("requestState")); q != nil && q.modern && r.id != nil && q.fingerprint() == r.fingerprint() {
		return q
	}
	return nil
}

// resume sends an approved call on with the server's own state in place of ours.
func (p *proxy) resume(q *question, r *request) []byte {
	if refusal := p.record(q, r.params.child("inputResponses").child(inputKey), r); refusal != nil {
		return refusal
	}
	for _, name := range []string{"requestState", "inputResponses"} {
		if delete(r.params, name); q.params[name] != nil {
			r.params[name] = q.params[name]
		}
	}
	r.object["params"] = encode(r.params)
	p.server.send(append(encode(r.object), '\n'))
	return nil
}

// allowResumption spares the person a second question when the server asks for more input.
func (p *proxy) allowResumption(r *request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.resuming, func(_ string, until time.Time) bool { return time.Now().After(until) })
	p.resuming[r.fingerprint()] = time.Now().Add(maxWait)
}

func (p *proxy) takeResumption(r *request) bool {
	if r.params["requestState"] == nil && r.params["inputResponses"] == nil {
		return false
	}
	call := r.fingerprint()
	p.mu.Lock()
	defer p.mu.Unlock()
	until := p.resuming[call]
	delete(p.resuming, call)
	return time.Now().Before(until)
}

// drop gives a question up. With refuse, its call is answered too.
func (p *proxy) drop(token string, refuse bool) {
	q := p.take(token)
	if q == nil {
		return
	}
	_, err := p.gate().Answer(q.decision.Ticket, gate.Unanswered)
	if p.note(err); q.modern {
		return // the call has had its result
	}
	p.client.send(message(map[string]any{"method": "notifications/cancelled", "params": map[string]any{"requestId": token}}))
	if refuse {
		p.client.send(q.refusal(p.gate().Lang().T("refusal.unanswered")))
	}
}

func (p *proxy) waiting() map[string]*question {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.questions)
}

func (p *proxy) dropQuestions() {
	for token := range p.waiting() {
		p.drop(token, true)
	}
}

// cancel ends the wait for a request, so that a late yes cannot run it.
func (p *proxy) cancel(id string) {
	for token, q := range p.waiting() {
		if key(q.id) == id {
			p.drop(token, false)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.inFlight, id)
}
