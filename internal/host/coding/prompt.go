package coding

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// IsPrompt reports whether a hook's input, which may be broken further on, carries a message to the model.
func (h *Host) IsPrompt(input []byte) bool {
	var name string
	_ = wire.Decode(wire.Member(input, "hook_event_name"), &name) // what is not found stays empty
	return name == h.Prompt
}

// Hear passes the owner's own words to the gate. It never objects to a prompt:
// the output, if any, only tells the owner what their reply approved.
func (h *Host) Hear(g *gate.Gate, input []byte) (*Output, error) {
	var e Event
	if err := wire.DecodeCall(input, &e); err != nil || !e.isTyped() {
		return nil, err
	}
	notice, err := g.Hear(gate.Call{Host: h.Name, Agent: h.Name, Conversation: e.Session}, e.Prompt)
	if notice == "" {
		return nil, err
	}
	return &Output{Message: notice}, err
}

// isTyped reports whether a person wrote the prompt. Hosts do not always name
// the source, but they put the messages that they inject into an element.
func (e *Event) isTyped() bool {
	byPerson := slices.Contains([]string{"", "user", "sdk"}, e.Source)
	return byPerson && e.Subagent == "" && !strings.HasPrefix(e.Prompt, "<task-notification")
}
