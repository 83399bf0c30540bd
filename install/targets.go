// Package install finds agents, puts the rules and the guard into them, takes
// both out again, and says where they stand. It never loses a user's text.
package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/host/coding"
	"github.com/oasis-rules/oasis/internal/host/openclaw"
)

// Folder is the host of a folder that gets the rules and no guard.
const Folder = "folder"

// Target is an agent, or a folder, to install into.
type Target struct {
	Host  string `json:"host"`
	Agent string `json:"agent"`
	// Dir is the workspace, the project, or a coding agent's own folder.
	Dir     string `json:"dir"`
	Project bool   `json:"project,omitzero"`
	Default bool   `json:"default,omitzero"`
}

// Name returns the target as people know it.
func (t Target) Name() string {
	if host := coding.Find(t.Host); host != nil {
		return host.Title
	}
	return cmp.Or(t.Agent, filepath.Base(t.Dir))
}

func (t Target) same(other Target) bool {
	return t.Host == other.Host && t.Agent == other.Agent && t.Dir == other.Dir
}

// entry is what is known of one install.
type entry struct {
	Target `json:"target"`
	Lang   i18n.Lang `json:"lang"`
	// Instructions is the file that holds the block.
	Instructions string `json:"instructions,omitempty"`
	// Written holds the hashes of our own texts, which tells outdated from edited.
	Written []string `json:"written,omitempty"`
	// Created lists the files, folders and JSON pointers that did not exist before.
	Created []string `json:"created,omitempty"`
	// Displaced is the backup of an OASIS.md that was there before ours.
	Displaced string `json:"displaced,omitempty"`
	Hooked    bool   `json:"hooked,omitzero"`
}

// records is $OASIS_HOME/installs.json.
type records struct {
	Entries []*entry `json:"entries"`
	// Plugin is set while OpenClaw has the plugin.
	Plugin *openclaw.Guarded `json:"plugin,omitempty"`
}

func (r *records) find(t Target) *entry {
	if i := slices.IndexFunc(r.Entries, func(e *entry) bool { return e.same(t) }); i >= 0 {
		return r.Entries[i]
	}
	e := &entry{Target: t}
	for _, other := range r.Entries {
		if other.Dir == t.Dir && other.hasDocument() && t.hasDocument() { // two agents in one workspace
			*e = *other
			e.Target = t
		}
	}
	return e
}

// hasDocument reports whether OASIS.md goes beside the instruction file.
func (t Target) hasDocument() bool { return t.Host == openclaw.Host || t.Host == Folder }

// Installer works on one OASIS home.
type Installer struct {
	gate    *gate.Gate
	cli     openclaw.CLI
	records records
}

// New returns an installer. waiting is told of each slow step, and returns what to call when it ends.
func New(g *gate.Gate, waiting func(step string) (done func())) (*Installer, error) {
	in := &Installer{gate: g, cli: openclaw.CLI{Waiting: waiting}}
	return in, in.load()
}

func (in *Installer) path(names ...string) string {
	return filepath.Join(append([]string{in.gate.Home()}, names...)...)
}

func (in *Installer) load() (err error) {
	in.records, err = store.Read[records](in.path("installs.json"))
	return err
}

func (in *Installer) save() error { return store.Write(in.path("installs.json"), in.records) }

// Agents returns OpenClaw's agents.
func (in *Installer) Agents() (targets []Target, err error) {
	agents, err := in.cli.Agents()
	for _, agent := range agents {
		dir, _ := filepath.Abs(agent.Workspace) // fails only without a current folder
		targets = append(targets, Target{Host: openclaw.Host, Agent: agent.ID, Dir: dir, Default: agent.Default})
	}
	return targets, err
}

// Installed returns what has been installed into.
func (in *Installer) Installed() (targets []Target) {
	for _, e := range in.records.Entries {
		targets = append(targets, e.Target)
	}
	return targets
}

// Discover returns OpenClaw's agents, the coding agents on this machine, and
// whatever else has been installed into. The rest is returned even if OpenClaw fails.
func (in *Installer) Discover() ([]Target, error) {
	targets, err := in.Agents()
	for i := range coding.Hosts {
		t := Coding(&coding.Hosts[i], "")
		if _, notOnPath := exec.LookPath(t.Host); notOnPath == nil || exists(t.Dir) {
			targets = append(targets, t)
		}
	}
	return Merge(targets, in.Installed()), err
}

// Merge joins lists of targets without repeating one.
func Merge(lists ...[]Target) (merged []Target) {
	for _, t := range slices.Concat(lists...) {
		if !slices.ContainsFunc(merged, t.same) {
			merged = append(merged, t)
		}
	}
	return merged
}

// Coding returns the target of a coding agent: for one project, or with no dir for the user.
func Coding(host *coding.Host, dir string) Target {
	t := Target{Host: host.Name, Agent: host.Name, Dir: dir, Project: dir != ""}
	if moved := os.Getenv(host.HomeVariable); dir == "" && moved != "" && !host.HomeIsParent {
		t.Dir, _ = filepath.Abs(moved)
	} else if dir == "" {
		t.Dir, _ = filepath.Abs(filepath.Join(cmp.Or(moved, os.Getenv("HOME")), host.Folder))
	}
	return t
}

// Choice is the targets as a command line names them.
type Choice struct {
	All                 bool
	Agents, Hosts, Dirs []string
}

// Empty reports whether nothing is named.
func (c *Choice) Empty() bool {
	return !c.All && len(c.Agents)+len(c.Dirs) == 0 && !slices.ContainsFunc(c.Hosts, func(host string) bool { return host != openclaw.Host })
}

// Resolve returns the targets of a choice. For removal, the recorded installs count too.
func (in *Installer) Resolve(c *Choice, removal bool) (targets []Target, err error) {
	if targets, err = in.resolveAgents(c, removal); err != nil {
		return nil, err
	}
	var dirs []string
	for _, dir := range c.Dirs {
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
		if info, err := os.Stat(dir); !removal && (err != nil || !info.IsDir()) {
			return nil, i18n.Msg("install.no_folder", "dir", dir)
		}
		dirs = append(dirs, dir)
	}
	forProjects := false
	for _, name := range slices.DeleteFunc(slices.Clone(c.Hosts), func(name string) bool { return name == openclaw.Host }) {
		host := coding.Find(name)
		if host == nil {
			return nil, i18n.Msg("ruleset.unknown_value", "value", name, "known", HostNames())
		}
		if forProjects = true; dirs == nil {
			targets = append(targets, Coding(host, ""))
		}
		for _, dir := range dirs {
			targets = append(targets, Coding(host, dir))
		}
	}
	for _, dir := range dirs {
		if !forProjects {
			targets = append(targets, Target{Host: Folder, Dir: dir})
		}
		if removal && !forProjects {
			targets = append(targets, slices.DeleteFunc(in.Installed(), func(t Target) bool { return t.Dir != dir })...)
		}
	}
	return Merge(targets), nil
}

func (in *Installer) resolveAgents(c *Choice, removal bool) (targets []Target, err error) {
	if !c.All && len(c.Agents) == 0 {
		return nil, nil
	}
	known, err := in.Agents()
	if removal && len(in.records.Entries) > 0 {
		known, err = Merge(known, in.Installed()), nil // a broken OpenClaw must not keep the rules in
	}
	switch {
	case err != nil:
		return nil, err
	case c.All && known == nil && !removal:
		return nil, i18n.Msg("install.no_agents", "dir", openclaw.StateDir())
	case c.All:
		return slices.DeleteFunc(known, func(t Target) bool {
			return len(c.Hosts) > 0 && t.Host != openclaw.Host && !slices.Contains(c.Hosts, t.Host)
		}), nil
	}
	for _, id := range c.Agents {
		before, names := len(targets), []string{}
		for _, t := range known {
			if names = append(names, t.Agent); strings.EqualFold(t.Agent, id) {
				targets = append(targets, t)
			}
		}
		if len(targets) == before {
			return nil, i18n.Msg("install.unknown_agent", "id", id, "known", names)
		}
	}
	return targets, nil
}

// HostNames lists the hosts that can be guarded.
func HostNames() []string {
	names := []string{openclaw.Host}
	for i := range coding.Hosts {
		names = append(names, coding.Hosts[i].Name)
	}
	return names
}
