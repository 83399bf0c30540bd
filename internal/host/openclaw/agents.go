package openclaw

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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
		id, dir := agentOfFolder(entry.Name()), filepath.Join(StateDir(), entry.Name())
		if info, err := os.Stat(dir); id == "" || err != nil || !info.IsDir() {
			continue
		}
		// Where both exist, main has moved to workspace-main.
		agents = slices.DeleteFunc(agents, func(a Agent) bool { return a.ID == id })
		agents = append(agents, Agent{ID: id, Workspace: dir, Default: id == "main"})
	}
	return agents, nil
}

// agentOfFolder returns the agent whose workspace has that name by default, or "".
func agentOfFolder(name string) string {
	if name == "workspace" {
		return "main"
	}
	if id, named := strings.CutPrefix(name, "workspace-"); named && id != "attestations" {
		return id
	}
	return ""
}

// Ownership reports whether OpenClaw knows its owner, and whether it has chat
// channels, on which the owner would otherwise be taken for a guest.
func (c CLI) Ownership() (hasOwner, hasChannels bool, err error) {
	var commands struct {
		Owners []any `json:"ownerAllowFrom"`
	}
	if err := c.query(&commands, "config", "get", "commands"); err != nil {
		return false, false, err
	}
	if slices.ContainsFunc(commands.Owners, func(owner any) bool { return owner != "*" }) {
		return true, false, nil
	}
	var channels object
	err = c.query(&channels, "config", "get", "channels")
	delete(channels, "defaults")
	delete(channels, "modelByChannel")
	for _, channel := range channels {
		if settings, ok := channel.(object); ok && settings["enabled"] != false {
			return false, true, err
		}
	}
	return false, false, err
}
