package openclaw

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/render"
)

const (
	pluginID   = "oasis"
	cliTimeout = 3 * time.Minute
)

// CLI runs the openclaw on PATH, which alone knows how to read and change its config.
type CLI struct {
	// Waiting is told of each command as it starts, and returns what to call when it ends.
	Waiting func(command string) (done func())
}

// Present reports whether openclaw is on PATH.
func (CLI) Present() bool {
	_, err := exec.LookPath("openclaw")
	return err == nil
}

func (c CLI) run(stdin []byte, args ...string) ([]byte, error) {
	name := "openclaw " + strings.Join(args[:2], " ")
	if args[0] == "config" && args[1] == "get" {
		name += " " + args[2]
	}
	if !c.Present() {
		return nil, i18n.Msg("openclaw.absent")
	}
	defer c.Waiting(name)()
	ctx, cancel := context.WithTimeout(context.Background(), cliTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "openclaw", args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(stdin), &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		var report struct {
			Error struct {
				Message string `json:"message"`
			} `json:"error"`
		}
		_ = json.Unmarshal(out, &report) // only with --json
		said := strings.Join(strings.Fields(cmp.Or(report.Error.Message, stderr.String(), string(out), err.Error())), " ")
		return out, i18n.Msg("openclaw.failed", "command", name, "cause", render.Shorten(render.Escape(said), 400))
	}
	return out, nil
}

// query decodes the JSON that a command prints, after any lines of log.
func (c CLI) query(into any, args ...string) error {
	out, err := c.run(nil, append(args, "--json")...)
	if err != nil && bytes.Contains(out, []byte("valid but unset")) {
		return nil
	}
	for err == nil && json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(out)), into) != nil {
		var more bool
		if _, out, more = bytes.Cut(out, []byte("\n")); !more {
			return i18n.Msg("openclaw.failed", "command", "openclaw "+strings.Join(args[:2], " "), "cause", i18n.Msg("openclaw.no_json"))
		}
	}
	return err
}

// Agent is one of OpenClaw's agents.
type Agent struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Default   bool   `json:"isDefault"`
}

// StateDir returns OpenClaw's state folder.
func StateDir() string {
	home := cmp.Or(os.Getenv("OPENCLAW_HOME"), os.Getenv("HOME"))
	if dir := os.Getenv("OPENCLAW_STATE_DIR"); dir != "" {
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			dir = filepath.Join(home, rest)
		}
		dir, _ = filepath.Abs(dir) // fails only without a current folder
		return dir
	}
	for _, name := range []string{".openclaw", ".clawdbot"} {
		if _, err := os.Stat(filepath.Join(home, name)); err == nil {
			return filepath.Join(home, name)
		}
	}
	return filepath.Join(home, ".openclaw")
}

// PluginDir returns where OpenClaw keeps its copy of the plugin.
func PluginDir() string { return filepath.Join(StateDir(), "extensions", pluginID) }

// Agents asks OpenClaw for its agents or, if it is not on PATH, goes by the
// workspace folders in its state folder.
func (c CLI) Agents() (agents []Agent, err error) {
	if c.Present() {
		err = c.query(&agents, "agents", "list")
		return agents, err
	}
	entries, _ := os.ReadDir(StateDir()) // no folder, no agents
	for _, entry := range entries {
		id, named := strings.CutPrefix(entry.Name(), "workspace-")
		dir := filepath.Join(StateDir(), entry.Name())
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || id == "attestations" || !named && id != "workspace" {
			continue
		}
		if !named {
			id = "main"
		}
		// Where both exist, main has moved to workspace-main.
		agents = append(slices.DeleteFunc(agents, func(a Agent) bool { return a.ID == id }), Agent{id, dir, id == "main"})
	}
	return agents, nil
}

// Ownership reports whether OpenClaw knows its owner, and whether it has chat
// channels, on which the owner would otherwise be taken for a guest.
func (c CLI) Ownership() (hasOwner, hasChannels bool, err error) {
	var commands struct {
		Owners []any `json:"ownerAllowFrom"`
	}
	if err := c.query(&commands, "config", "get", "commands"); err != nil || slices.ContainsFunc(commands.Owners, func(owner any) bool { return owner != "*" }) {
		return err == nil, false, err
	}
	var channels map[string]any
	err = c.query(&channels, "config", "get", "channels")
	for name, channel := range channels {
		settings, _ := channel.(map[string]any)
		hasChannels = hasChannels || name != "defaults" && name != "modelByChannel" && settings != nil && settings["enabled"] != false
	}
	return false, hasChannels, err
}

// Enabled reports whether the plugin is switched on in the config.
func (c CLI) Enabled() (bool, error) {
	var plugins struct {
		Enabled *bool    `json:"enabled"`
		Deny    []string `json:"deny"`
		Entries map[string]struct {
			Enabled bool `json:"enabled"`
			Hooks   struct {
				Conversation bool `json:"allowConversationAccess"`
			} `json:"hooks"`
		} `json:"entries"`
	}
	err := c.query(&plugins, "config", "get", "plugins")
	if plugins.Enabled != nil && !*plugins.Enabled || slices.Contains(plugins.Deny, pluginID) {
		return false, i18n.Msg("openclaw.plugins_off")
	}
	return plugins.Entries[pluginID].Enabled && plugins.Entries[pluginID].Hooks.Conversation, err
}

// Install installs or upgrades the plugin from a folder and switches it on.
func (c CLI) Install(dir string) error {
	if _, err := c.Enabled(); err != nil {
		return err
	}
	if _, err := c.run(nil, "plugins", "install", dir, "--force", "--accept-capabilities"); err != nil {
		return err
	}
	// A reinstall keeps an earlier "enabled": false.
	return c.configure(map[string]any{"enabled": true, "hooks": map[string]any{"allowConversationAccess": true}})
}

// Uninstall removes the plugin and its traces in the config.
func (c CLI) Uninstall() error {
	out, err := c.run(nil, "plugins", "uninstall", pluginID, "--force")
	if err != nil && !strings.Contains(strings.ToLower(err.Error()+string(out)), "plugin not found") {
		return err
	}
	return c.configure(nil)
}

type toolPolicy struct {
	Allow     []string       `json:"allow"`
	AlsoAllow []string       `json:"alsoAllow"`
	Others    map[string]any `json:",embed"` //nolint:staticcheck // it does not know this option of the JSON module
}

// configure sets or, given nil, removes the plugin's entry, and with it the
// grants that keep the plan tool visible under every tool profile.
func (c CLI) configure(entry map[string]any) error {
	var (
		global toolPolicy
		agents struct {
			Entries map[string]struct {
				Tools toolPolicy `json:"tools"`
			} `json:"entries"`
		}
	)
	if err := cmp.Or(c.query(&global, "config", "get", "tools"), c.query(&agents, "config", "get", "agents")); err != nil {
		return err
	}
	patch := map[string]any{"plugins": map[string]any{"entries": map[string]any{pluginID: entry}}}
	if change := global.grant(entry != nil); change != nil {
		if patch["tools"] = change; entry == nil && len(global.AlsoAllow) == 1 && len(global.Others) == 0 {
			patch["tools"] = nil // it held nothing else
		}
	}
	own := map[string]any{}
	for id, agent := range agents.Entries {
		// An agent's own list replaces the global one.
		if change := agent.Tools.grant(entry != nil); change != nil && len(agent.Tools.Allow)+len(agent.Tools.AlsoAllow) > 0 {
			own[id] = map[string]any{"tools": change}
			patch["agents"] = map[string]any{"entries": own}
		}
	}
	data, err := json.Marshal(patch, json.FormatNilMapAsNull(true), json.FormatNilSliceAsNull(true))
	if err == nil {
		_, err = c.run(data, "config", "patch", "--stdin")
	}
	return err
}

// grant returns the patch that adds or removes the plugin, or nil if none is
// needed. The host refuses both lists in one place.
func (p toolPolicy) grant(add bool) map[string][]string {
	key, list := "alsoAllow", p.AlsoAllow
	if len(p.Allow) > 0 {
		key, list = "allow", p.Allow
	}
	switch {
	case slices.Contains(list, pluginID) == add:
		return nil
	case add:
		return map[string][]string{key: append(list, pluginID)}
	case len(list) == 1 && key == "allow":
		return nil // without the list, every tool would be allowed
	case len(list) == 1:
		return map[string][]string{key: nil}
	}
	return map[string][]string{key: slices.DeleteFunc(list, func(name string) bool { return name == pluginID })}
}

// Probe sends a call for each agent through the running gateway's hooks. It
// returns the home that the loaded plugin uses and the refusals that came back.
func (c CLI) Probe(agents []string) (home string, answers map[string]string, err error) {
	params, _ := json.Marshal(map[string][]string{"agents": agents}) // strings always encode
	var status struct {
		Home    string            `json:"home"`
		Answers map[string]string `json:"answers"`
	}
	err = c.query(&status, "gateway", "call", "oasis.status", "--timeout", "60000", "--params", string(params))
	return status.Home, status.Answers, err
}
