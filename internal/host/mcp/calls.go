package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// contentMethods return content from outside, as tools/call does. Other answers
// only describe the server, and mark the session only if they hold injection wording.
var contentMethods = []string{"resources/read", "prompts/get", "tasks/result", "tasks/get"}

// request is a request of the client's.
type request struct {
	frame
	id     jsontext.Value
	method string
	params object

	// The rest is set for tools/call.
	call     gate.Call
	decision gate.Decision
	modern   bool // in the manner of 2026-07-28
	approved bool
}

func (p *proxy) fromClient(line []byte, err error) {
	if len(bytes.TrimSpace(line)) == 0 {
		p.server.send(line)
		return
	}
	frames, batch, fault := split(line)
	if err = cmp.Or(err, fault); err != nil {
		p.client.send(failure(wire.Member(line, "id"), codeInvalid, gate.Fault(p.gate().Lang(), err).Refusal))
		return
	}
	var passed, replies []jsontext.Value
	for _, f := range frames {
		pass, reply := p.admit(f)
		if pass {
			passed = append(passed, f.raw)
		}
		if reply != nil {
			replies = append(replies, reply)
		}
	}
	if len(passed) == len(frames) {
		p.server.send(line)
	} else if passed != nil {
		p.server.send(append(encode(passed), '\n'))
	}
	if batch && replies != nil {
		p.client.send(append(encode(replies), '\n'))
	} else if replies != nil {
		p.client.send(replies[0])
	}
}

// admit reports whether a message goes on to the server, or what the client gets in its place.
func (p *proxy) admit(f frame) (pass bool, reply []byte) {
	r := &request{frame: f, id: f.object["id"], method: f.text("method"), params: f.child("params")}
	switch r.method {
	case "":
		return !p.takeAnswer(f), nil
	case "initialize":
		p.mu.Lock()
		p.elicits = offersForms(r.params.child("capabilities"))
		p.mu.Unlock()
	case "notifications/cancelled":
		p.cancel(key(r.params["requestId"]))
	case "tools/call":
		if pass, reply = p.judge(r); !pass {
			return false, reply
		}
	}
	p.track(r)
	return true, nil
}

func (p *proxy) track(r *request) {
	// A subscription is answered only when it ends.
	if r.id != nil && r.method != "subscriptions/listen" {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.inFlight[key(r.id)] = r
	}
}

func (p *proxy) judge(r *request) (pass bool, reply []byte) {
	meta, name := r.params.child("_meta"), r.params.text("name")
	r.call, r.modern = p.base, meta[metaVersion] != nil
	r.call.Tool, r.call.Asker = p.prefix+name, gate.NobodyAsks
	p.mu.Lock()
	elicits, err := p.elicits, cmp.Or(p.fault, r.params.unambiguous("name", "arguments"))
	p.mu.Unlock()
	if r.modern {
		elicits = offersForms(meta.child(metaCapabilities))
	}
	if elicits && r.id != nil {
		r.call.Asker = gate.HostAsks
	}
	if err = cmp.Or(err, p.reload()); name == "" {
		err = i18n.Msg("fault.no_tool")
	} else if arguments := r.params["arguments"]; arguments != nil && err == nil {
		err = wire.DecodeCall(arguments, &r.call.Params)
	}
	if err != nil {
		return false, r.refusal(gate.Fault(p.gate().Lang(), err).Refusal)
	}
	if q := p.takeQuestion(r); q != nil {
		return false, p.resume(q, r)
	}
	r.decision = p.gate().Decide(r.call)
	switch d := &r.decision; {
	case d.Verdict == gate.Allow:
		return true, nil
	case d.Verdict == gate.Ask && p.takeResumption(r):
		r.approved = true
		return true, nil
	case d.Verdict == gate.Ask:
		return false, p.ask(r)
	case d.Permit != "":
		fmt.Fprintln(p.log, d.View.Summary()+"\n"+p.gate().Lang().T("hook.permit", "id", d.Permit))
	}
	return false, r.refusal(r.decision.Refusal)
}

// refusal is a result, not an error, because only a result is sure to reach the model.
func (r *request) refusal(text string) []byte {
	if r.id == nil {
		return nil
	}
	result := map[string]any{"content": []any{map[string]any{"type": "text", "text": text}}, "isError": true}
	if r.modern {
		result["resultType"] = "complete"
	}
	return message(map[string]any{"id": r.id, "result": result})
}

// fromServer scans answers before the client sees them, so that their marks
// are set before its next call.
func (p *proxy) fromServer(line []byte, err error) {
	frames, _, fault := split(line)
	if err = cmp.Or(err, fault); err != nil {
		// Stray output that is not a message at all is the client's to ignore.
		if bytes.HasPrefix(bytes.TrimLeft(line, " \t\r[\uFEFF"), []byte("{")) {
			if r := p.settle(wire.Member(line, "id")); r != nil {
				p.client.send(failure(r.id, codeInternal, gate.Fault(p.gate().Lang(), err).Refusal))
			}
			fmt.Fprintln(p.log, "OASIS: "+p.gate().Lang().Error(err))
			return
		}
		frames = nil
	}
	for _, f := range frames {
		if f.object["method"] == nil {
			p.observe(f)
		}
	}
	p.client.send(line)
	p.wake()
}

func (p *proxy) observe(f frame) {
	r := p.settle(f.object["id"])
	var answer struct {
		Result any `json:"result"`
		Error  any `json:"error"`
	}
	_ = wire.Decode(f.raw, &answer) // split has read it
	content := []any{answer.Result, answer.Error}
	// An answer that we cannot place, such as one after a cancellation, may still reach the model.
	if r == nil || r.method != "tools/call" {
		from := p.base
		from.Trust, from.Sender = gate.Public, p.prefix+cmp.Or(r, &request{}).method
		if r == nil || slices.Contains(contentMethods, r.method) {
			p.note(p.gate().Receive(from, content))
		} else {
			p.note(p.gate().Scan(from, content))
		}
		return
	}
	result, _ := answer.Result.(map[string]any)
	if result["resultType"] == "input_required" && r.approved {
		p.allowResumption(r)
	}
	p.note(p.gate().Observe(r.call, gate.Outcome{Content: content, Failed: result == nil || result["isError"] == true, Record: r.decision.Record}))
}

// settle returns the request that an answer's id belongs to, or nil.
func (p *proxy) settle(id jsontext.Value) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.inFlight[key(id)]
	delete(p.inFlight, key(id))
	return r
}

func (p *proxy) wake() {
	select {
	case p.answered <- struct{}{}:
	default:
	}
}
