package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/rules"
)

type batchRequest struct {
	ID     jsontext.Value `json:"id"`
	Tool   string         `json:"tool"`
	Params map[string]any `json:"params"`
	Text   *string        `json:"text"`
	Cwd    string         `json:"cwd"`
	Agent  string         `json:"agent"`
	Trust  string         `json:"trust"`

	// A line that names a conversation may also tell what happened in it.
	Conversation string         `json:"conversation"`
	Owner        *string        `json:"owner"`
	Result       jsontext.Value `json:"result"`
	Failed       bool           `json:"failed"`
	Reset        bool           `json:"reset"`
}

type batchAnswer struct {
	ID jsontext.Value `json:"id"`
	gate.Decision
}

// batch answers each line of input with one line. If the gate did not open,
// every answer is that fault, so a co-process never waits in vain.
func (a *app) batch(g *gate.Gate, broken error, defaults callFlags) (status error) {
	if defaults.cwd == "" {
		defaults.cwd, _ = os.Getwd() // on failure each call reports it
	}
	status = broken
	in, out := bufio.NewReaderSize(a.text(), 1<<16), bufio.NewWriterSize(a.out, 1<<16)
	for {
		// Answers wait only while a further whole line is already here.
		if ahead, _ := in.Peek(in.Buffered()); bytes.IndexByte(ahead, '\n') < 0 {
			if err := out.Flush(); err != nil {
				return err
			}
		}
		line, err := wire.ReadLine(in, wire.MaxMessage)
		switch {
		case errors.Is(err, io.EOF):
			return status
		case err != nil && !errors.Is(err, wire.ErrTooLarge):
			return err
		case err == nil && len(bytes.TrimSpace(line)) == 0:
			continue
		}
		var answer batchAnswer
		if err = cmp.Or(err, broken); err == nil {
			answer, err = judgeLine(g, line, &defaults)
		}
		if err != nil {
			answer = batchAnswer{wire.Member(line, "id"), gate.Fault(a.lang, err)}
		}
		if answer.Error != "" {
			status = cmp.Or[error](status, exitError)
		}
		if err := wire.Write(out, &answer); err != nil {
			return err
		}
	}
}

func judgeLine(g *gate.Gate, line []byte, defaults *callFlags) (batchAnswer, error) {
	var r batchRequest
	if err := wire.DecodeCall(line, &r); err != nil {
		return batchAnswer{}, err
	}
	call := gate.Call{
		Tool: cmp.Or(r.Tool, defaults.tool), Params: r.Params, Dir: cmp.Or(r.Cwd, defaults.cwd),
		Agent: cmp.Or(r.Agent, defaults.agent), Trust: gate.Trust(cmp.Or(r.Trust, defaults.trust)), Conversation: r.Conversation,
	}
	hasCall := r.Params != nil || r.Tool != ""
	switch {
	case r.Owner != nil || r.Result != nil || r.Reset:
		return batchAnswer{r.ID, noted}, r.tell(g, call, hasCall)
	case r.Text != nil && r.Params == nil:
		return batchAnswer{r.ID, g.CheckText(*r.Text)}, nil
	case r.Text != nil || !hasCall:
		return batchAnswer{}, i18n.Msg("check.bad_line")
	}
	return batchAnswer{r.ID, g.Decide(call)}, nil
}

// noted answers a line that asks nothing.
var noted = gate.Decision{Level: rules.Score(0).Level(), Verdict: gate.Allow, Reason: gate.ReasonHousekeeping}

// tell passes on the owner's words, a call's result or the end of a conversation.
func (r *batchRequest) tell(g *gate.Gate, call gate.Call, hasCall bool) error {
	isResult := r.Result != nil
	switch {
	case r.Conversation == "":
		return i18n.Msg("check.no_conversation")
	case count(r.Owner != nil, isResult, r.Reset, r.Text != nil) > 1 || hasCall != isResult:
		return i18n.Msg("check.bad_line") // a call in such a line would look allowed without having been judged
	case r.Reset:
		return g.Reset(call)
	case isResult:
		return g.Observe(call, gate.Outcome{Content: r.Result, Failed: r.Failed})
	}
	_, err := g.Hear(call, *r.Owner)
	return err
}
