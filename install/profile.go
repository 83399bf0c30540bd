package install

import (
	"maps"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/host/coding"
	"github.com/oasis-rules/oasis/internal/record/config"
)

// Knows reports whether an agent has the rules or the guard, or needs no install.
func (in *Installer) Knows(agent string) bool {
	return agent == "mcp" || coding.Find(agent) != nil || agent != "" && in.records.Plugin != nil && in.records.Plugin.Has(agent) ||
		slices.ContainsFunc(in.records.Entries, func(e *entry) bool { return e.Agent == agent && agent != "" })
}

// SwitchProfile sets an agent's profile or, with no agent, the default one. It
// returns the agents that keep another: those with one of their own, and the
// coding agents if the profile needs plans, which they cannot declare.
func (in *Installer) SwitchProfile(agent, name string) (others []string, err error) {
	needsPlan := in.gate.Rules().Profiles[name].NeedsPlan
	if needsPlan && (agent == "mcp" || coding.Find(agent) != nil) {
		return nil, i18n.Msg("install.plans_need_plugin", "profile", name)
	}
	if needsPlan && agent == "" {
		err = in.pinCodingAgents(nil)
	}
	if err == nil {
		err = in.gate.Owner().SetProfile(agent, name)
	}
	if err != nil || agent != "" {
		return nil, err
	}
	settings, err := config.Load(in.gate.Home())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(settings.Agents)), func(id string) bool { return settings.ProfileOf(id) == name }), nil
}

// pinCodingAgents keeps a change of the default from reaching the guarded coding agents, but for those in except.
func (in *Installer) pinCodingAgents(except []Target) error {
	for _, e := range in.records.Entries {
		settings, err := config.Load(in.gate.Home())
		if err == nil && e.Hooked && settings.Agents[e.Agent].Profile == "" && !slices.ContainsFunc(except, e.same) {
			err = in.gate.Owner().SetProfile(e.Agent, settings.ProfileOf(e.Agent))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// storeProfile gives the targets a profile. With All it becomes the default, which later agents follow too.
func (in *Installer) storeProfile(req *Request, settings *config.Config) (err error) {
	if req.All && req.Profile != settings.ProfileOf("") {
		if err = in.pinCodingAgents(req.Targets); err == nil {
			err = in.gate.Owner().SetProfile("", req.Profile)
		}
		settings.Profile = req.Profile
	}
	for _, t := range req.Targets {
		if err == nil && settings.ProfileOf(t.Agent) != req.Profile {
			err = in.gate.Owner().SetProfile(t.Agent, req.Profile)
		}
	}
	return err
}
