// Package coding translates the hooks of Claude Code, Codex and Gemini CLI.
package coding

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// Host is what differs between the coding agents.
type Host struct {
	Name, Title string
	// Before is the event that can stop a call, and After the events that carry its result.
	Before string
	After  []string
	// Prompt is the event that carries a message on its way to the model.
	Prompt string
	// Matcher matches every tool, and Timeout is in the host's own unit.
	Matcher string
	Timeout int

	// Folder is the host's folder in a home or a project. HomeVariable moves the
	// user's one: it names the folder itself, or with HomeIsParent its parent.
	Folder, HomeVariable string
	HomeIsParent         bool
	// Settings is the file for hooks. A project's hook holds this machine's
	// paths, so ProjectSettings is the unshared file where there is one.
	Settings, ProjectSettings string
	// Instructions lists the files that the host loads. It takes the first that exists.
	Instructions []string
	// ProjectVariable holds the project's folder while a hook runs.
	ProjectVariable string
	// LastStep is the catalog key of what is left to the user after installing.
	LastStep string
	// AsksIn lists the permission modes in which the host really shows a hook's question.
	AsksIn []string
	// LaterAsksIn lists the modes in which it does from version Since on. Earlier ones are reported not to.
	LaterAsksIn []string
	Since       string
}

// Hosts lists the coding agents.
var Hosts = []Host{
	{
		Name: "claude", Title: "Claude Code", Prompt: "UserPromptSubmit", Before: "PreToolUse", After: []string{"PostToolUse", "PostToolUseFailure"}, Matcher: "*", Timeout: 30,
		Folder: ".claude", HomeVariable: "CLAUDE_CONFIG_DIR", Settings: "settings.json", ProjectSettings: "settings.local.json",
		Instructions: []string{"CLAUDE.md"}, ProjectVariable: "CLAUDE_PROJECT_DIR", AsksIn: []string{"", "default", "plan", "acceptEdits"},
		LaterAsksIn: []string{"auto", "bypassPermissions"}, Since: "v2.1.328",
	},
	{
		Name: "codex", Title: "Codex", Prompt: "UserPromptSubmit", Before: "PreToolUse", After: []string{"PostToolUse"}, Matcher: "*", Timeout: 30,
		Folder: ".codex", HomeVariable: "CODEX_HOME", Settings: "hooks.json", ProjectSettings: "hooks.json",
		Instructions: []string{"AGENTS.override.md", "AGENTS.md"}, LastStep: "install.trust_codex",
	},
	{
		Name: "gemini", Title: "Gemini CLI", Prompt: "BeforeAgent", Before: "BeforeTool", After: []string{"AfterTool"}, Matcher: ".*", Timeout: 30_000,
		Folder: ".gemini", HomeVariable: "GEMINI_CLI_HOME", HomeIsParent: true, Settings: "settings.json", ProjectSettings: "settings.json",
		Instructions: []string{"GEMINI.md"}, ProjectVariable: "GEMINI_PROJECT_DIR", LastStep: "install.trust_gemini",
	},
}

// Find returns the host with a name, or nil.
func Find(name string) *Host {
	if i := slices.IndexFunc(Hosts, func(h Host) bool { return h.Name == name }); i >= 0 {
		return &Hosts[i]
	}
	return nil
}

// Event is a hook's input.
type Event struct {
	Name     string `json:"hook_event_name"`
	Session  string `json:"session_id"`
	Dir      string `json:"cwd"`
	Mode     string `json:"permission_mode"`
	Tool     string `json:"tool_name"`
	Input    any    `json:"tool_input"`
	Response any    `json:"tool_response"`
	Error    any    `json:"error"`
	CallID   string `json:"tool_use_id"`
	Prompt   string `json:"prompt"`
	// Source says who wrote a prompt, and Subagent is set inside a subagent.
	Source   string `json:"source"`
	Subagent string `json:"agent_id"`
	// Cursor is set by Cursor, which loads Claude Code's hooks and ignores their questions.
	Cursor string `json:"cursor_version"`
}

// Output is a hook's answer. It never says "allow", which would skip the host's own prompt.
type Output struct {
	Specific *specific `json:"hookSpecificOutput,omitempty"`
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	// Message is shown to the person, not to the model.
	Message string `json:"systemMessage,omitempty"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

// asks reports whether the host will show a question to a person.
func (h *Host) asks(e *Event) bool {
	// Claude Code tells its hooks AI_AGENT=claude-code_2-1-328_harness.
	_, version, _ := strings.Cut(os.Getenv("AI_AGENT"), "claude-code_")
	version, _, _ = strings.Cut(version, "_")
	recent := semver.Compare("v"+strings.ReplaceAll(version, "-", "."), h.Since) >= 0
	return e.Cursor+os.Getenv("CURSOR_VERSION") == "" && (slices.Contains(h.AsksIn, e.Mode) || recent && slices.Contains(h.LaterAsksIn, e.Mode))
}

// Handle answers one event; nil means no objection. After an error the caller
// must leave with status 2 and the cause on standard error, which every host takes as a refusal.
// unread is the error, if any, that cut the input short.
func (h *Host) Handle(g *gate.Gate, input []byte, unread error) (*Output, error) {
	var e Event
	if unread == nil {
		unread = wire.DecodeCall(input, &e)
	}
	if unread == nil {
		return h.answer(g, &e)
	}
	// Refusing is no use once the tool has run, so a result that cannot be read counts as injected.
	for key, into := range map[string]*string{"hook_event_name": &e.Name, "session_id": &e.Session, "tool_name": &e.Tool} {
		_ = wire.Decode(wire.Member(input, key), into) // what is not found stays empty
	}
	if slices.Contains(h.After, e.Name) {
		unread = errors.Join(unread, g.Observe(gate.Call{Tool: e.Tool, Host: h.Name, Agent: h.Name, Conversation: e.Session}, gate.Outcome{Unscanned: true}))
	}
	return nil, unread
}

func (h *Host) answer(g *gate.Gate, e *Event) (*Output, error) {
	params, ok := e.Input.(map[string]any)
	if text, freeform := e.Input.(string); freeform {
		params = map[string]any{g.Rules().Tool(e.Tool).BareParam(): text}
	} else if !ok || e.Tool == "" {
		return nil, i18n.Msg("hook.no_call")
	}
	call := gate.Call{
		Tool: e.Tool, Params: params, ID: e.CallID, Dir: e.Dir, Workspace: os.Getenv(h.ProjectVariable),
		Host: h.Name, Agent: h.Name, Conversation: e.Session, Asker: gate.NobodyAsks,
	}
	if slices.Contains(h.After, e.Name) || e.Name == "postToolUse" {
		return nil, g.Observe(call, gate.Outcome{Content: []any{e.Response, e.Error}, Failed: e.Error != nil})
	}
	if h.asks(e) {
		call.Asker = gate.HostAsks
	} else {
		call.ShowsRefusals = e.Session != ""
	}
	decide := g.Decide
	if e.Session == probeSession && g.Check(call).Verdict == gate.Block {
		decide = g.Check
	}
	d := decide(call)
	out, verdict, reason := &Output{}, "deny", d.Refusal
	switch {
	case d.Verdict == gate.Allow:
		return nil, nil //nolint:nilnil // no objection
	case d.Verdict == gate.Ask:
		verdict, reason = "ask", d.View.Summary()
	case d.Permit != "":
		out.Message = d.View.Summary() + "\n" + g.Lang().T("coding.permit", "id", d.Permit)
	}
	if h.Name == "gemini" {
		out.Decision, out.Reason = verdict, reason
	} else {
		out.Specific = &specific{h.Before, verdict, reason}
	}
	return out, nil
}
