package coding

import (
	"strings"
	"testing"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/wire"
)

func FuzzSettings(f *testing.F) {
	for _, text := range []string{
		"{}", "{\"a\":1}\n", "\uFEFF{\r\n    \"hooks\": {} // none\r\n}", `{"hooks":{"PreToolUse":[],"Stop":[{"hooks":[]},]},}`, `{"hooks":[]}`,
		"{\"hooks\":{\"PreToolUse\":[\n {} // a\n ], \"PostToolUse\":[{} , /* b */ ]}}", "[]",
	} {
		f.Add(text)
	}
	host := Find("claude")
	command, _ := host.Command("/a b/한글/oasis", "/it's")
	f.Fuzz(func(t *testing.T, original string) {
		s, err := host.ParseSettings([]byte(original))
		if err != nil || strings.Contains(original, "oasis") || strings.TrimSpace(strings.TrimPrefix(original, "\uFEFF")) == "" {
			return
		}
		created, err := s.Add(command)
		if err != nil {
			return
		}
		if s, err = host.ParseSettings(s.Bytes()); err != nil || !s.Has(command) {
			t.Fatalf("%q lacks the hook: %v", original, err)
		}
		if s.Remove(created); string(s.Bytes()) != original {
			t.Errorf("%q came back as %q", original, s.Bytes())
		}
	})
}

func FuzzEvent(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"sudo ls"},"cwd":"/a","permission_mode":"default"}`)
	f.Add(`{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"apply_patch","tool_input":"*** Add File: a","tool_response":[{"a":"b"}]}`)
	g, err := gate.Open(gate.Options{Home: f.TempDir()})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var e Event
		if wire.Decode([]byte(input), &e) != nil {
			return
		}
		if out, _ := Find("codex").Handle(g, &e); out != nil && (out.Specific.Decision != "deny" || strings.Contains(out.Specific.Reason, "internal error")) {
			t.Errorf("answer %+v", out.Specific)
		}
	})
}
