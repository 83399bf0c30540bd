package gate_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/oasis-rules/oasis/gate"
)

// scratch opens a gate that keeps its state out of the user's own home.
func scratch() (*gate.Gate, func()) {
	home, _ := os.MkdirTemp("", "oasis")
	g, err := gate.Open(gate.Options{Home: home, Profile: "quiet", Lang: "en"})
	if err != nil {
		panic(err)
	}
	return g, func() { _ = os.RemoveAll(home) }
}

func ExampleWrap() {
	g, remove := scratch()
	defer remove()

	approve := func(_ context.Context, d gate.Decision) bool {
		fmt.Println("asked at", d.Score) // show d.Prompt to the owner
		return true
	}
	run := gate.Wrap(g, gate.Call{Tool: "exec", Agent: "my-bot", Conversation: "42"}, approve,
		func(_ context.Context, params map[string]any) (string, error) {
			return fmt.Sprint("would run: ", params["command"]), nil
		})

	for _, command := range []string{"ls", "sudo ls", "rm -rf /"} {
		out, err := run(context.Background(), map[string]any{"command": command})
		if refused, ok := errors.AsType[*gate.RefusedError](err); ok {
			out = "refused: " + string(refused.Decision.Reason)
		}
		fmt.Println(out)
	}
	// Output:
	// would run: ls
	// asked at 0.5
	// would run: sudo ls
	// refused: rule_blocked
}

func ExampleGate_Check() {
	g, remove := scratch()
	defer remove()

	d := g.Check(gate.Call{Tool: "read", Params: map[string]any{"path": "~/.ssh/id_rsa"}})
	fmt.Println(d.Verdict, d.Score, d.Findings[0].Rule)
	// Output: ask 0.6 secret.file
}

func ExampleGate_Append() {
	g, remove := scratch()
	defer remove()

	id, err := g.Append(map[string]any{"deployed": "v1.4.2"})
	fmt.Println(id[:4], err)
	// Output: gef- <nil>
}
