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
	// approveField is the form's one field. Some clients accept a form with no fields without showing it.
	approveField = "approve"
	maxWait      = 10 * time.Minute
)

// question is a call that waits for the person's answer.
type question struct {
	*request
	timer *time.Timer
}

// fingerprint ties an answer to one call.
func (r *request) fingerprint() string {
	return string(encode([]any{r.method, r.params.text("name"), r.params.text("uri"), r.call.Params}))
}

// isOurs reports whether a request id or a state was made here, also by an earlier process.
func (p *proxy) isOurs(token string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.HasPrefix(token, ownPrefix) && !p.yielded[token]
}

// ask puts a call to the person. Up to 2025-11-25 that is a request of ours;
// from 2026-07-28 it is the returned result, and the client calls again.
func (p *proxy) ask(r *request) []byte {
	token := ownPrefix + rand.Text()
	field := map[string]any{"type": "boolean", "title": p.gate().Lang().T("mcp.approve")}
	schema := map[string]any{
		"type": "object", "properties": map[string]any{approveField: field}, "required": []string{approveField},
	}
	form := map[string]any{"message": r.decision.View.Summary(), "requestedSchema": schema}
	elicitation := map[string]any{"method": "elicitation/create", "params": form}

	p.mu.Lock()
	p.questions[token] = &question{r, time.AfterFunc(maxWait, func() { p.drop(token, true) })}
	p.mu.Unlock()
	if !r.modern {
		elicitation["id"] = token
		p.client.send(message(elicitation))
		return nil
	}
	form["mode"] = "form"
	return message(map[string]any{"id": r.id, "result": map[string]any{
		"resultType": "input_required", "requestState": token, "inputRequests": map[string]any{inputKey: elicitation},
	}})
}

// take returns a question once only.
func (p *proxy) take(token string) *question {
	p.mu.Lock()
	defer p.mu.Unlock()
	q := p.questions[token]
	if q != nil {
		delete(p.questions, token)
		q.timer.Stop()
	}
	return q
}

// answerOf reads the result of an elicitation. Only a person's yes or no counts as one.
func answerOf(result object) gate.Answer {
	action, field := result.text("action"), string(result.child("content")[approveField])
	switch {
	case result == nil: // the client failed to ask
		return gate.Undelivered
	case action == "accept" && field == "true":
		return gate.Approved
	case action == "accept" && field == "false", action == "decline":
		return gate.Declined
	}
	return gate.Unanswered
}

// conclude records the answer to a request's question, and returns the refusal unless the call may run.
func (p *proxy) conclude(r *request, answer gate.Answer) []byte {
	permit, err := p.gate().Answer(r.decision.Ticket, answer)
	lang := p.gate().Lang()
	switch {
	case err != nil:
		return r.refusal(p.fault(err))
	case answer == gate.Approved:
		r.approved = true
		return nil
	case answer == gate.Declined:
		return r.refusal(lang.T("refusal.declined"))
	case answer == gate.Undelivered:
		p.offerPermit(&r.decision, permit)
		return r.refusal(lang.T("mcp.undelivered"))
	}
	return r.refusal(lang.T("refusal.unanswered"))
}

// takeAnswer handles the client's response to a request of ours, and reports whether it was one.
func (p *proxy) takeAnswer(f frame) bool {
	token := f.text("id")
	if !p.isOurs(token) {
		return false
	}
	q := p.take(token)
	if q == nil {
		return true // too late
	}
	if q.modern {
		p.giveUp(q) // it was not asked this way
	} else if refusal := p.conclude(q.request, answerOf(f.child("result"))); refusal != nil {
		p.client.send(refusal)
	} else {
		p.track(q.request)
		p.server.send(append(q.raw.Clone(), '\n'))
	}
	return true
}

// takeQuestion returns the question that a repeated call answers, or nil.
func (p *proxy) takeQuestion(state string, r *request) *question {
	q := p.waiting()[state]
	if q == nil || !q.modern || r.id == nil || q.fingerprint() != r.fingerprint() {
		p.drop(state, true)
		return nil
	}
	return p.take(state)
}

// resume sends an approved call on with the server's own state in place of ours.
func (p *proxy) resume(q *question, r *request) []byte {
	r.call, r.decision = q.call, q.decision
	if refusal := p.conclude(r, answerOf(r.params.child("inputResponses").child(inputKey))); refusal != nil {
		return refusal
	}
	r.setInput(q.params)
	p.track(r)
	p.server.send(r.line())
	return nil
}

// setInput gives a request the state and the responses that other parameters have.
func (r *request) setInput(from object) {
	for _, name := range []string{"requestState", "inputResponses"} {
		if from[name] == nil {
			delete(r.params, name)
		} else {
			r.params[name] = from[name]
		}
	}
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

func (p *proxy) giveUp(q *question) {
	_, err := p.gate().Answer(q.decision.Ticket, gate.Unanswered)
	p.note(err)
}

// drop gives a question up. With refuse, its call is answered too.
func (p *proxy) drop(token string, refuse bool) {
	q := p.take(token)
	if q == nil {
		return
	}
	p.giveUp(q)
	if q.modern {
		return // the call has had its result
	}
	withdrawal := map[string]any{"method": "notifications/cancelled", "params": map[string]any{"requestId": token}}
	p.client.send(message(withdrawal))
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
