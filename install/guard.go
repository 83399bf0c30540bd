package install

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/host/coding"
	"github.com/oasis-rules/oasis/internal/host/openclaw"
)

// binary is the copy that hooks run, so that a moved download or a `go run` breaks nothing.
func (in *Installer) binary() string { return in.path("bin", "oasis") }

// copyBinary returns the change that brings the copy up to date.
func (in *Installer) copyBinary() ([]Change, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(self)
	if err != nil {
		return nil, err
	}
	old := &file{path: in.binary()}
	if old.info = executable(old.path); old.info != nil {
		old.data, _ = os.ReadFile(old.path) // an unreadable copy is replaced
	}
	changes := old.become(data)
	for i := range changes {
		changes[i].mode = 0o700
	}
	return changes, nil
}

// settings reads a coding agent's file of hooks.
func (e *entry) settings() (*file, *coding.Settings, error) {
	host := coding.Find(e.Host)
	path := filepath.Join(e.Dir, host.Settings)
	if e.Project {
		path = filepath.Join(e.Dir, host.Folder, host.ProjectSettings)
	}
	f, err := read(path)
	if err != nil {
		return nil, nil, err
	}
	settings, err := host.ParseSettings(f.data)
	if err != nil {
		return nil, nil, i18n.Msg("ruleset.at_key", "key", path, "cause", err)
	}
	return f, settings, nil
}

func (in *Installer) hookCommand(e *entry) (string, error) {
	return coding.Find(e.Host).Command(in.binary(), in.gate.Home())
}

func (in *Installer) addHook(e *entry, r *Result) error {
	f, settings, err := e.settings()
	if err != nil {
		return err
	}
	command, err := in.hookCommand(e)
	if err != nil {
		return err
	}
	created, err := settings.Add(command)
	if err != nil {
		return i18n.Msg("ruleset.at_key", "key", f.path, "cause", err)
	}
	if e.create(created...); f.info == nil {
		e.create(f.path)
	} else if len(bytes.TrimSpace(f.data)) == 0 {
		e.create(blankFile)
	}
	if !exists(filepath.Dir(f.path)) {
		e.create(filepath.Dir(f.path))
	}
	e.Hooked, r.Changes = true, append(r.Changes, f.become(settings.Bytes())...)
	if step := coding.Find(e.Host).LastStep; step != "" {
		r.Notes = append(r.Notes, i18n.Msg(step))
	}
	return nil
}

// blankFile stands among the created things for the braces put into an empty file.
const blankFile = "{}"

func removeHook(e *entry, r *Result) error {
	f, settings, err := e.settings()
	if err != nil || len(bytes.TrimSpace(f.data)) == 0 {
		return err
	}
	switch settings.Remove(e.Created); {
	case settings.Empty() && slices.Contains(e.Created, f.path):
		r.Changes = append(r.Changes, f.remove()...)
	case settings.Empty() && slices.Contains(e.Created, blankFile):
		r.Changes = append(r.Changes, f.become(nil)...)
	default:
		r.Changes = append(r.Changes, f.become(settings.Bytes())...)
	}
	return nil
}

// guarded returns the agents that the plugin would guard once targets are added or removed.
func (in *Installer) guarded(targets []Target, all, add bool) *openclaw.Guarded {
	var g openclaw.Guarded
	if old := in.records.Plugin; old != nil && (add || !all) {
		g = openclaw.Guarded{Agents: slices.Clone(old.Agents), All: old.All, Except: slices.Clone(old.Except)}
	}
	if all && add {
		g.All, g.Except = true, nil
	}
	for _, t := range targets {
		if t.Host != openclaw.Host {
			continue
		}
		isAgent := func(id string) bool { return id == t.Agent }
		g.Agents, g.Except = slices.DeleteFunc(g.Agents, isAgent), slices.DeleteFunc(g.Except, isAgent)
		if add {
			g.Agents = append(g.Agents, t.Agent)
		} else if g.All {
			g.Except = append(g.Except, t.Agent)
		}
	}
	if slices.Sort(g.Agents); len(g.Agents) == 0 && !in.guardsLaterAgent(&g) {
		return nil
	}
	return &g
}

// guardsLaterAgent reports whether --all still covers an agent that was added after it, or may.
func (in *Installer) guardsLaterAgent(g *openclaw.Guarded) bool {
	if !g.All {
		return false
	}
	agents, err := in.Agents()
	return err != nil || slices.ContainsFunc(agents, func(t Target) bool { return g.Has(t.Agent) })
}

// pluginFiles returns the plugin, and whether OpenClaw's copy is the same.
func (in *Installer) pluginFiles(g *openclaw.Guarded) (files map[string][]byte, current bool, err error) {
	files, err = openclaw.Plugin(in.binary(), in.gate.Home(), *g)
	return files, !slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool {
		installed, _ := os.ReadFile(filepath.Join(openclaw.PluginDir(), name)) // a missing one differs
		return !bytes.Equal(installed, files[name])
	}), err
}

// setPlugin has OpenClaw guard these agents, or with nil none. It reports whether that is a change.
func (in *Installer) setPlugin(g *openclaw.Guarded, dryRun bool) (changed bool, err error) {
	if g == nil {
		if in.records.Plugin == nil && !exists(openclaw.PluginDir()) || dryRun {
			return in.records.Plugin != nil, nil
		}
		if err = in.cli.Uninstall(); err != nil {
			return false, err
		}
		in.records.Plugin = nil
		if err = in.save(); err != nil {
			return true, err
		}
		return true, os.RemoveAll(in.path("openclaw-plugin"))
	}
	files, current, err := in.pluginFiles(g)
	if current = current && in.records.Plugin != nil; current && err == nil {
		current, err = in.cli.Enabled()
	}
	if current || dryRun || err != nil {
		return !current, err
	}
	for name, data := range files {
		if err := store.WriteFile(in.path("openclaw-plugin", name), data, 0o600); err != nil {
			return false, err
		}
	}
	if err := in.cli.Install(in.path("openclaw-plugin")); err != nil {
		return false, err
	}
	in.records.Plugin = g
	return true, in.save()
}
