package openclaw

import (
	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// outcome returns a tool's result without the host's own framing.
func (m *Message) outcome(result any) gate.Outcome {
	return gate.Outcome{
		Content:   wire.MapStrings([]any{result, m.Event.Error}, withoutBanner),
		Failed:    m.Event.IsError || m.Event.Error != "",
		Unscanned: m.Event.Unscanned,
	}
}

// screenResult reads a result that the model has not seen yet, and masks it if the gate does.
func screenResult(g *gate.Gate, m *Message) (Answer, error) {
	result, _ := m.Event.Result.(object)
	call, outcome := m.call(), m.outcome(result["content"]) // the model does not read its details
	_, masked, err := g.Screen(call, outcome)
	if err == nil && call.Tool == codeMode {
		// The host cuts the results of the calls inside, so their wording is read here too.
		err = g.Scan(m.outsider(codeMode), outcome.Content)
	}
	if err != nil || !masked {
		return Answer{}, err
	}
	// The model is still to read the banner, so the masks go into the result as it came.
	return Answer{Result: wire.MapStrings(result, func(text string) string { return g.Conceal(call, text) })}, nil
}
