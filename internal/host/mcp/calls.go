package mcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// The methods that are judged.
const (
	callTool     = "tools/call"
	readResource = "resources/read"
	getPrompt    = "prompts/get"
)

// request is a request of the client's.
type request struct {
	frame
	id     jsontext.Value
	method string
	params object

	// The rest is set if it is judged.
	call     gate.Call
	decision gate.Decision
	modern   bool // in the manner of 2026-07-28
	approved bool
}

func (r *request) isJudged() bool {
	return r.method == callTool || r.method == readResource || r.method == getPrompt
}

// line returns the request with the parameters that it has now.
func (r *request) line() []byte {
	r.object["params"] = encode(r.params)
	return append(encode(r.object), '\n')
}

func (p *proxy) fromClient(line []byte, unread error) {
	if len(bytes.TrimSpace(line)) == 0 {
		p.server.send(line)
		return
	}
	frames, batch, err := split(line)
	if err = cmp.Or(unread, err); err != nil {
		p.reject(line, err)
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

// reject answers a line that cannot be read in only one way.
func (p *proxy) reject(line []byte, cause error) {
	if errors.Is(cause, wire.ErrTooLarge) || isJSON(line) {
		p.client.send(failure(wire.Member(line, "id"), codeInvalid, p.fault(cause)))
	} else {
		p.client.send(failure(nil, codeParse, p.fault(cause)))
	}
}

// admit reports whether a message goes on to the server as it is, and what the client gets in its place.
func (p *proxy) admit(f frame) (pass bool, reply []byte) {
	r := &request{frame: f, id: f.object["id"], method: f.text("method"), params: f.child("params")}
	switch {
	case r.isJudged():
		return p.judge(r)
	case r.method == "":
		return !p.takeAnswer(f), nil
	case r.method == "initialize":
		p.mu.Lock()
		p.elicits = offersForms(r.params.child("capabilities"))
		p.mu.Unlock()
	case r.method == "notifications/cancelled":
		p.cancel(key(r.params["requestId"]))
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
	if err := p.describe(r); err != nil {
		return false, r.refusal(p.fault(err))
	}
	state := r.params.text("requestState")
	isReply := p.isOurs(state)
	if isReply {
		if q := p.takeQuestion(state, r); q != nil {
			return false, p.resume(q, r)
		}
		r.setInput(nil) // it has expired or been used, and means nothing to the server
	}
	if reply, goesOn := p.decide(r); !goesOn {
		return false, reply
	}
	p.track(r)
	if isReply {
		p.server.send(r.line())
	}
	return !isReply, nil
}

func (p *proxy) decide(r *request) (reply []byte, goesOn bool) {
	r.decision = p.gate().Decide(r.call)
	switch d := &r.decision; {
	case d.Verdict == gate.Allow:
		r.approved = d.Reason == gate.ReasonRemembered
		return nil, true
	case d.Verdict == gate.Block:
		p.offerPermit(d, d.Permit)
		return r.refusal(d.Refusal), false
	case p.takeResumption(r):
		refusal := p.conclude(r, gate.Approved)
		return refusal, refusal == nil
	}
	return p.ask(r), false
}

// offerPermit tells the owner, and not the model, how to permit a call that they were not asked about.
func (p *proxy) offerPermit(d *gate.Decision, id string) {
	if id != "" {
		fmt.Fprintln(p.log, d.View.Summary()+"\n"+p.gate().Lang().T("hook.permit", "id", id))
	}
}

// describe turns a request into a call.
func (p *proxy) describe(r *request) error {
	meta := r.params.child("_meta")
	r.call, r.modern = p.base, meta[metaVersion] != nil

	p.mu.Lock()
	p.calls++
	r.call.ID = strconv.Itoa(p.calls) // the client's ids may repeat, and change when it answers a question
	if r.method == callTool {
		r.call.Annotations = p.annotations[r.params.text("name")]
	}
	elicits, broken := p.elicits, p.broken
	p.mu.Unlock()

	if r.modern {
		elicits = offersForms(meta.child(metaCapabilities))
	}
	r.call.Asker = gate.NobodyAsks
	if elicits && r.id != nil {
		r.call.Asker = gate.HostAsks
	}
	if err := cmp.Or(broken, r.params.unambiguous("name", "arguments", "uri"), p.reload()); err != nil {
		return err
	}
	tool, params, err := r.asTool()
	r.call.Tool, r.call.Params = p.prefix+tool, params
	return err
}

// asTool returns the tool and the parameters by which a request is scored.
func (r *request) asTool() (tool string, params map[string]any, err error) {
	switch r.method {
	case readResource:
		return "read_resource", resourceParams(r.params.text("uri")), nil
	case getPrompt:
		tool = "get_prompt"
	default:
		tool = r.params.text("name")
	}
	if tool == "" {
		return "", nil, i18n.Msg("fault.no_tool")
	}
	if arguments := r.params["arguments"]; arguments != nil {
		err = wire.DecodeCall(arguments, &params)
	}
	return tool, params, err
}

// resourceParams reads a URI as a page on the web or as a file. In a scheme of
// the server's own, what follows the scheme may well be a file's path.
func resourceParams(uri string) map[string]any {
	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(uri), ":")
	switch scheme = strings.ToLower(scheme); {
	case scheme == "http" || scheme == "https":
		return map[string]any{"url": uri}
	case scheme == "file" || !hasScheme:
		return map[string]any{"path": uri}
	}
	return map[string]any{"path": address.Unescape(strings.TrimPrefix(rest, "//"))}
}

// refusal is a tool's result where it can be, because only that is sure to reach
// the model. A read has no such result, and a call made as a task expects a task.
func (r *request) refusal(text string) []byte {
	switch {
	case r.id == nil:
		return nil
	case r.method != callTool || r.isTask():
		return failure(r.id, codeRefused, text)
	}
	result := map[string]any{"content": []any{map[string]any{"type": "text", "text": text}}, "isError": true}
	if r.modern {
		result["resultType"] = "complete"
	}
	return message(map[string]any{"id": r.id, "result": result})
}

func (r *request) isTask() bool { return !r.modern && r.params["task"].Kind() == '{' }
