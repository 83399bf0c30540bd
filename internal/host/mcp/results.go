package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// contentMethods bring content from outside, as a judged request does. Other
// messages only describe the server, and mark the session only if they hold injection wording.
var contentMethods = []string{"tasks/result", "tasks/get", "sampling/createMessage"}

// hints are the annotations that say what a tool does.
var hints = []string{"destructiveHint", "idempotentHint", "openWorldHint", "readOnlyHint"}

// fromServer scans messages before the client sees them, so that their marks are set before its next call.
func (p *proxy) fromServer(line []byte, unread error) {
	defer p.wake()
	frames, batch, err := split(line)
	if err = cmp.Or(unread, err); err != nil {
		p.stray(line, err)
		return
	}
	messages, changed := make([]jsontext.Value, len(frames)), false
	for i, f := range frames {
		masked, err := p.observe(f)
		p.note(err)
		messages[i] = f.raw
		if masked != nil {
			messages[i], changed = masked, true
		}
	}
	switch {
	case !changed:
		p.client.send(line)
	case batch:
		p.client.send(append(encode(messages), '\n'))
	default:
		p.client.send(append(messages[0], '\n'))
	}
}

// stray withholds what looks like a message but cannot be read. Other output is the client's to ignore.
func (p *proxy) stray(line []byte, cause error) {
	if !bytes.HasPrefix(bytes.TrimLeft(line, " \t\r[\uFEFF"), []byte("{")) {
		p.note(p.gate().Scan(p.source("stdout"), line))
		p.client.send(line)
		return
	}
	p.complain(cause)
	id := wire.Member(line, "id")
	if id != nil && wire.Member(line, "method") != nil {
		p.server.send(failure(id, codeInvalid, p.fault(cause)))
	} else if r := p.settle(id); r != nil {
		p.client.send(failure(r.id, codeInternal, p.fault(cause)))
	}
}

// observe sets a message's marks. If it holds one of the owner's secrets, it returns what to send in its place.
func (p *proxy) observe(f frame) (masked jsontext.Value, err error) {
	c, err := contentOf(f.raw)
	if err != nil {
		return nil, err
	}
	if f.object["method"] != nil {
		p.yield(f.text("id"))
		return nil, p.receive(f.text("method"), c.texts)
	}
	r, result := p.settle(f.object["id"]), f.child("result")
	p.yield(result.text("requestState"))
	if r == nil { // such as after a cancellation, and it may still reach the model
		return nil, p.gate().Receive(p.source(""), c.texts)
	}
	if r.method == "tools/list" {
		p.noteAnnotations(result["tools"])
	}
	call := p.callEndedBy(r, result)
	if call == nil {
		return nil, p.receive(r.method, c.texts)
	}
	if call.approved && result.text("resultType") == "input_required" {
		p.allowResumption(call)
	}
	failed := result == nil || string(result["isError"]) == "true"
	outcome := gate.Outcome{Content: c.texts, Failed: failed, Record: call.decision.Record}
	screened, changed, err := p.gate().Screen(call.call, outcome)
	if !changed {
		return nil, err
	}
	texts, _ := screened.([]any)
	masked, unwritten := c.masked(f.raw, texts)
	if unwritten != nil {
		masked = bytes.TrimSpace(failure(r.id, codeInternal, p.fault(unwritten)))
	}
	return masked, err
}

// callEndedBy returns the judged request whose outcome an answer is, or nil. For
// a call made as a task that is not the first answer, but the one to tasks/result.
func (p *proxy) callEndedBy(r *request, result object) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case r.method == "tasks/result":
		id := r.params.text("taskId")
		call := p.tasks[id]
		delete(p.tasks, id)
		return call
	case !r.isJudged():
		return nil
	}
	if id := result.child("task").text("taskId"); id != "" && r.isTask() && len(p.tasks) < maxTasks {
		p.tasks[id] = r
		return nil
	}
	return r
}

// maxTasks bounds the tasks whose results nobody has fetched.
const maxTasks = 1000

func (p *proxy) receive(method string, content any) error {
	if method == callTool || slices.Contains(contentMethods, method) {
		return p.gate().Receive(p.source(method), content)
	}
	return p.gate().Scan(p.source(method), content)
}

func (p *proxy) source(name string) gate.Call {
	from := p.base
	from.Trust, from.Sender = gate.Public, p.prefix+name
	return from
}

// noteAnnotations keeps the hints that a server states. The protocol's defaults say nothing of a particular tool.
func (p *proxy) noteAnnotations(list jsontext.Value) {
	var tools []jsontext.Value
	_ = wire.Decode(list, &tools) // anything else lists no tool
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, raw := range tools {
		tool := objectOf(raw)
		annotations := tool.child("annotations")
		var stated []string
		for _, hint := range hints {
			if value := string(annotations[hint]); value == "true" || value == "false" {
				stated = append(stated, hint+"="+value)
			}
		}
		p.annotations[tool.text("name")] = stated
	}
}

// yield leaves a name that looks like one of ours to the server, which has used it as an id or a state.
func (p *proxy) yield(name string) {
	if strings.HasPrefix(name, ownPrefix) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.yielded[name] = true
	}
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

func (p *proxy) complain(err error) { fmt.Fprintln(p.log, "OASIS: "+p.gate().Lang().Error(err)) }
