package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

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

// batchLine is one line of input on its way to its answer.
type batchLine struct {
	text   []byte
	fault  error
	answer batchAnswer
	// inTurn is set if the answer depends on the lines before it, or changes those after it.
	inTurn bool
	output bytes.Buffer
}

// batch answers each line of input with one line. If the gate did not open,
// every answer is that fault, so a co-process never waits in vain.
func (a *app) batch(g *gate.Gate, broken error, defaults callFlags) (status error) {
	if defaults.cwd == "" {
		defaults.cwd, _ = os.Getwd() // on failure each call reports it
	}
	collectLessOften()
	b := batcher{gate: g, lang: a.lang, defaults: defaults, broken: broken}
	status = broken
	in, out := newArrivals(a.in), bufio.NewWriterSize(a.out, 1<<16)
	for {
		lines, err := in.next()
		if errors.Is(err, io.EOF) {
			return status
		}
		if err != nil {
			return err
		}
		b.answerAhead(lines)
		for _, line := range lines {
			if line.inTurn {
				b.answer(line, true)
			}
			if line.answer.Error != "" {
				status = cmp.Or[error](status, exitError)
			}
			_, _ = line.output.WriteTo(out) // Flush reports a failure
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
}

// maxAtOnce bounds the bytes of the lines that are answered together.
const maxAtOnce = 128 << 10

// arrivals is the input, before and after it is decoded.
type arrivals struct{ raw, text *bufio.Reader }

func newArrivals(in io.Reader) arrivals {
	raw := bufio.NewReaderSize(in, maxAtOnce)
	return arrivals{raw, bufio.NewReader(asText(raw))}
}

// next waits for one line, and returns it with those that are already here. Blank lines are left out.
func (in arrivals) next() (lines []*batchLine, err error) {
	for size := 0; size < maxAtOnce; {
		text, err := wire.ReadLine(in.text, wire.MaxMessage)
		if errors.Is(err, io.EOF) && len(lines) > 0 {
			break
		}
		if err != nil && !errors.Is(err, wire.ErrTooLarge) {
			return nil, err
		}
		if err != nil || len(bytes.TrimSpace(text)) > 0 {
			lines = append(lines, &batchLine{text: text, fault: err})
		}
		if size += len(text); !holdsLine(in.text) && !holdsLine(in.raw) {
			break
		}
	}
	return lines, nil
}

func holdsLine(in *bufio.Reader) bool {
	ahead, _ := in.Peek(in.Buffered())
	return bytes.IndexByte(ahead, '\n') >= 0
}

type batcher struct {
	gate     *gate.Gate
	lang     i18n.Lang
	defaults callFlags
	broken   error
}

// answerAhead answers, on every core, the lines whose order does not matter.
func (b batcher) answerAhead(lines []*batchLine) {
	if b.broken == nil {
		b.gate = b.gate.Snapshot() // the lines were all written before any is answered
	}
	var (
		workers sync.WaitGroup
		taken   atomic.Int64
	)
	work := func() {
		for i := taken.Add(1); i <= int64(len(lines)); i = taken.Add(1) {
			b.answer(lines[i-1], false)
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(lines)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

// answer writes a line's output. Out of turn it changes nothing, and leaves a line that would for its turn.
func (b batcher) answer(line *batchLine, inTurn bool) {
	var r batchRequest
	err := cmp.Or(line.fault, b.broken)
	if err == nil {
		err = wire.DecodeCall(line.text, &r)
	}
	if err == nil && r.Conversation != "" && !inTurn {
		line.inTurn = true
		return
	}
	if err == nil {
		line.answer, err = b.judge(&r, inTurn)
	}
	if err != nil {
		line.answer = batchAnswer{wire.Member(line.text, "id"), gate.Fault(b.lang, err)}
	}
	if line.answer.Reason == gate.ReasonRemembered && !inTurn { // it may be for one use only
		line.inTurn = true
		return
	}
	_ = wire.Write(&line.output, &line.answer) // has only plain fields
}

func (b batcher) judge(r *batchRequest, inTurn bool) (batchAnswer, error) {
	call := gate.Call{
		Tool: cmp.Or(r.Tool, b.defaults.tool), Params: r.Params, Dir: cmp.Or(r.Cwd, b.defaults.cwd),
		Agent: cmp.Or(r.Agent, b.defaults.agent), Trust: gate.Trust(cmp.Or(r.Trust, b.defaults.trust)),
		Conversation: r.Conversation,
	}
	hasCall := r.Params != nil || r.Tool != ""
	if r.Result.Kind() == 'n' {
		r.Result = nil // a writer that fills in every key must not have its calls taken for results
	}
	switch {
	case r.Owner != nil || r.Result != nil || r.Reset:
		return batchAnswer{r.ID, noted}, r.tell(b.gate, call, hasCall)
	case r.Text != nil && r.Params == nil:
		return batchAnswer{r.ID, b.gate.CheckText(*r.Text)}, nil
	case r.Text != nil || !hasCall:
		return batchAnswer{}, i18n.Msg("check.bad_line")
	case inTurn:
		return batchAnswer{r.ID, b.gate.Decide(call)}, nil
	}
	return batchAnswer{r.ID, b.gate.Check(call)}, nil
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
