package install

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/host/openclaw"
)

// State is where the rules or the guard stand.
type State string

// The states of the rules, and then those of the guard.
const (
	Current  State = "current"
	Outdated State = "outdated"
	Edited   State = "edited"
	Missing  State = "missing"

	On     State = "on"
	Off    State = "off"
	Stale  State = "stale"  // works, but is not this version of OASIS
	Broken State = "broken" // installed once, and now in need of repair
)

// Status is how one target is set up. Only [Installer.Doctor] proves that it works.
type Status struct {
	Target
	Rules   State  `json:"status"`
	Guard   State  `json:"guard"`
	Profile string `json:"profile"`
	// Problem is why the rules cannot arrive.
	Problem error `json:"-"`
}

// Status looks at the targets' files.
func (in *Installer) Status(targets []Target) []Status {
	binary := On
	if changes, err := in.copyBinary(); err != nil || len(changes) > 0 {
		binary = Stale
	}
	if executable(in.binary()) == nil {
		binary = Broken
	}
	statuses := make([]Status, len(targets))
	for i, t := range targets {
		e := in.records.find(t)
		statuses[i] = in.textState(e)
		statuses[i].Target, statuses[i].Profile = t, in.gate.Profile(t.Agent)
		if statuses[i].Guard = in.guardState(e); statuses[i].Guard == On || statuses[i].Guard == Stale && binary == Broken {
			statuses[i].Guard = binary
		}
	}
	return statuses
}

func (in *Installer) isGuarded(e *entry) bool {
	return e.Hooked || e.Host == openclaw.Host && in.records.Plugin != nil && in.records.Plugin.Has(e.Agent)
}

func (in *Installer) textState(e *entry) Status {
	f, m, err := readMarkdown(e.instructions())
	if err != nil {
		return Status{Rules: Edited, Problem: err}
	}
	if err := e.undelivered(f); err != nil || m.blocks == nil {
		return Status{Rules: Missing, Problem: err}
	}
	var document string
	if e.hasDocument() {
		beside, err := read(filepath.Join(e.Dir, documentName))
		if err != nil || beside.info == nil {
			return Status{Rules: Missing, Problem: err}
		}
		document = plain(string(beside.data))
	}
	if slices.ContainsFunc(i18n.Langs, func(lang i18n.Lang) bool {
		want := in.texts(e, cmp.Or(e.Lang, lang), in.isGuarded(e))
		return m.holdsOnly(want.block) && (!e.hasDocument() || document == want.document)
	}) {
		return Status{Rules: Current}
	}
	if len(m.blocks) == 1 && in.wrote(e, m.blocks[0]) && (!e.hasDocument() || in.wrote(e, document)) {
		return Status{Rules: Outdated}
	}
	return Status{Rules: Edited}
}

func (in *Installer) guardState(e *entry) State {
	if !in.isGuarded(e) {
		return Off
	}
	if e.Hooked {
		_, settings, unreadable := e.settings()
		if command, err := in.hookCommand(e); cmp.Or(unreadable, err) != nil || !settings.Has(command) {
			return Broken
		}
		return On
	}
	if !exists(openclaw.PluginDir()) {
		return Broken
	}
	if _, current, err := in.pluginFiles(in.records.Plugin); err != nil || !current {
		return Stale
	}
	return On
}
