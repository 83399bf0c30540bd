package install

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/host/coding"
	"github.com/oasis-rules/oasis/internal/host/openclaw"
	"github.com/oasis-rules/oasis/internal/record/config"
)

// Request is an install or an uninstall.
type Request struct {
	Targets []Target
	// All also covers the OpenClaw agents that are added later.
	All    bool
	DryRun bool
	// Unrecorded leaves the ledger alone, for when the config that names its signer is broken.
	Unrecorded bool
	// Update renews each target as it was installed, with or without a guard.
	Update bool

	// Lang, if set, replaces the language that a target has.
	Lang i18n.Lang
	// Profile, if set, becomes the targets' profile.
	Profile string
	// RulesOnly adds no guard. One that is there stays.
	RulesOnly bool
}

// CanPlan reports whether every target gets the OpenClaw plugin, through which plans are declared.
func (req *Request) CanPlan() bool {
	return !req.RulesOnly && !slices.ContainsFunc(req.Targets, func(t Target) bool { return t.Host != openclaw.Host })
}

// Result is what was, or would be, done for one target. The one for the binary
// and the plugin, which targets share, has an empty Target.
type Result struct {
	Target
	Changes []Change
	Guarded bool
	Notes   []error
	Err     error
}

// locked runs one install or uninstall at a time, on the records as they are then.
func (in *Installer) locked(dryRun bool, body func() error) error {
	fresh := func() error {
		if err := in.load(); err != nil {
			return err
		}
		return body()
	}
	if dryRun {
		return fresh()
	}
	return store.Locked(in.path("installs.lock"), fresh)
}

// Install puts the guard in first, so that no text promises a guard that is
// not there. A target that fails does not stop the others.
func (in *Installer) Install(req *Request) (results []Result, err error) {
	before := in.gate
	err = in.locked(req.DryRun, func() error {
		if err := in.configure(req); err != nil {
			return err
		}
		var shared Result
		plugin := in.records.Plugin
		if !req.RulesOnly && slices.ContainsFunc(req.Targets, func(t Target) bool { return t.Host != Folder }) {
			plugin, shared.Err = in.installShared(req, &shared)
		}
		results = append(results, shared)
		for _, t := range req.Targets {
			r := Result{Target: t, Guarded: t.Host == openclaw.Host && plugin != nil && plugin.Has(t.Agent)}
			r.Err = in.installOne(req, &r)
			results = append(results, r)
		}
		return in.record(req, "installed", results)
	})
	if req.DryRun {
		in.gate = before
	}
	return results, err
}

// configure stores the profile, and the language for hooks, whose environment may have none.
func (in *Installer) configure(req *Request) (err error) {
	reopen := gate.Options{Home: in.gate.Home(), Lang: string(cmp.Or(req.Lang, in.gate.Lang()))}
	if req.Profile != "" {
		profile, err := in.gate.Rules().Profile(req.Profile)
		if err != nil {
			return err
		}
		if profile.NeedsPlan && !req.CanPlan() {
			return i18n.Msg("install.plans_need_plugin", "profile", req.Profile)
		}
	}
	if req.DryRun {
		reopen.Profile = req.Profile
	} else if err := in.storeSettings(req); err != nil {
		return err
	}
	in.gate, err = gate.Open(reopen)
	return err
}

func (in *Installer) storeSettings(req *Request) error {
	settings, err := config.Load(in.gate.Home())
	if err != nil {
		return err
	}
	lang := string(cmp.Or(req.Lang, in.gate.Lang()))
	guards := !req.RulesOnly && !req.Update && slices.ContainsFunc(req.Targets, func(t Target) bool { return t.Host != Folder && (t.Host != openclaw.Host || in.cli.Present()) })
	if guards && lang != cmp.Or(settings.Lang, string(i18n.English)) && (req.Lang != "" || settings.Lang == "") {
		err = config.Set(in.gate.Home(), lang, "lang")
	}
	if err != nil || req.Profile == "" {
		return err
	}
	return in.storeProfile(req, settings)
}

// installShared copies the binary and sets up the plugin. It returns whom the plugin then guards.
func (in *Installer) installShared(req *Request, r *Result) (plugin *openclaw.Guarded, err error) {
	old := in.records.Plugin
	forOpenClaw := slices.ContainsFunc(req.Targets, func(t Target) bool { return t.Host == openclaw.Host }) && (old != nil || !req.Update)
	if forOpenClaw && !in.cli.Present() {
		r.Notes, forOpenClaw = append(r.Notes, i18n.Msg("install.no_openclaw")), false
	}
	hooks := func(t Target) bool { return !t.hasDocument() && (!req.Update || in.records.find(t).Hooked) }
	if !forOpenClaw && old == nil && !exists(in.binary()) && !slices.ContainsFunc(req.Targets, hooks) {
		return old, nil
	}
	if r.Changes, err = in.copyBinary(); err == nil {
		err = apply(r.Changes, req.DryRun)
	}
	if err != nil || !forOpenClaw {
		return old, err
	}
	if old == nil {
		switch hasOwner, hasChannels, err := in.cli.Ownership(); {
		case err != nil:
			return old, err
		case !hasOwner && hasChannels:
			return old, i18n.Msg("install.no_owner")
		case !hasOwner:
			r.Notes = append(r.Notes, i18n.Msg("install.owner_later"))
		}
	}
	if plugin = old; !req.Update {
		plugin = in.guarded(req.Targets, req.All, true)
	}
	if err := in.changePlugin(plugin, req.DryRun, r); err != nil {
		return old, err
	}
	return plugin, nil
}

func (in *Installer) changePlugin(plugin *openclaw.Guarded, dryRun bool, r *Result) error {
	action := Update
	if plugin == nil {
		action = Remove
	} else if in.records.Plugin == nil {
		action = Create
	}
	changed, err := in.setPlugin(plugin, dryRun)
	if changed && err == nil {
		r.Changes = append(r.Changes, Change{Path: openclaw.PluginDir(), Action: action})
	}
	return err
}

func (in *Installer) installOne(req *Request, r *Result) (err error) {
	e := in.records.find(r.Target)
	e.Lang = cmp.Or(req.Lang, e.Lang, in.gate.Lang())
	if coding.Find(e.Host) != nil && !req.RulesOnly && (e.Hooked || !req.Update) {
		if _, missing := os.Stat(in.binary()); missing != nil && !req.DryRun {
			return missing
		}
		if err := in.addHook(e, r); err != nil {
			return err
		}
	}
	r.Guarded = r.Guarded || e.Hooked
	undelivered := in.addText(e, r.Guarded, r)
	if req.DryRun || undelivered != nil && !r.Guarded {
		return undelivered
	}
	// The record comes first: after a kill it may say too much, which is harmless.
	if !slices.Contains(in.records.Entries, e) {
		in.records.Entries = append(in.records.Entries, e)
	}
	if err = in.save(); err == nil {
		err = apply(r.Changes, false)
	}
	return cmp.Or(err, undelivered)
}

func apply(changes []Change, dryRun bool) error {
	for i := 0; i < len(changes) && !dryRun; i++ {
		if err := changes[i].apply(); err != nil {
			return err
		}
	}
	return nil
}

// record notes in the ledger the targets that changed.
func (in *Installer) record(req *Request, what string, results []Result) error {
	var names []string
	for _, r := range results {
		if len(r.Changes) > 0 && r.Err == nil {
			names = append(names, cmp.Or(r.Agent, r.Dir, "guard"))
		}
	}
	if req.DryRun || req.Unrecorded || names == nil {
		return nil
	}
	return in.gate.Owner().Record(what, "", strings.Join(names, ", "))
}

// Uninstall removes what Install added. The text goes first, for the same reason that it came last.
func (in *Installer) Uninstall(req *Request) (results []Result, err error) {
	err = in.locked(req.DryRun, func() error {
		for _, t := range req.Targets {
			r := Result{Target: t}
			r.Err = in.uninstallOne(req.DryRun, &r)
			results = append(results, r)
		}
		var shared Result
		shared.Err = in.uninstallShared(req, &shared)
		results = append(results, shared)
		return in.record(req, "uninstalled", results)
	})
	return results, err
}

func (in *Installer) uninstallOne(dryRun bool, r *Result) (err error) {
	e := in.records.find(r.Target)
	others := slices.DeleteFunc(slices.Clone(in.records.Entries), func(other *entry) bool { return other == e })
	shares := slices.ContainsFunc(others, func(other *entry) bool { return other.Instructions != "" && other.Instructions == e.Instructions })
	if !shares {
		err = in.removeText(e, r)
	}
	if err == nil && !e.hasDocument() {
		err = removeHook(e, r)
	}
	if err == nil {
		err = apply(r.Changes, dryRun)
	}
	if err != nil || len(others) == len(in.records.Entries) {
		return err
	}
	if in.records.Entries = others; dryRun {
		return nil
	}
	for _, name := range e.Created {
		if info, err := os.Stat(name); err == nil && info.IsDir() && strings.HasPrefix(name, e.Dir) {
			_ = os.Remove(name) // stays if it holds anything
		}
	}
	return in.save()
}

func (in *Installer) uninstallShared(req *Request, r *Result) error {
	old := in.records.Plugin
	if old != nil && (req.All || slices.ContainsFunc(req.Targets, func(t Target) bool { return t.Host == openclaw.Host && old.Has(t.Agent) })) ||
		old == nil && req.All && in.cli.Present() {
		plugin := in.guarded(req.Targets, req.All, false)
		if err := in.changePlugin(plugin, req.DryRun, r); err != nil || plugin != nil {
			return err
		}
	} else if old != nil {
		return nil
	}
	if !exists(in.binary()) || slices.ContainsFunc(in.records.Entries, func(e *entry) bool { return e.Hooked }) {
		return nil
	}
	if r.Changes = append(r.Changes, Change{Path: in.binary(), Action: Remove}); req.DryRun {
		return nil
	}
	return os.RemoveAll(filepath.Dir(in.binary()))
}

// Refresh rewrites the installed texts that are merely outdated, as after a change of profile.
func (in *Installer) Refresh() error {
	stale := slices.DeleteFunc(in.Installed(), func(t Target) bool { return in.textState(in.records.find(t)).Rules != Outdated })
	if len(stale) == 0 {
		return nil
	}
	results, err := in.Install(&Request{Targets: stale, RulesOnly: true})
	for _, r := range results {
		err = cmp.Or(err, r.Err)
	}
	return err
}
