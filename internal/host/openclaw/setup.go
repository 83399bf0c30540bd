package openclaw

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
)

// Enabled reports whether the plugin is switched on in the config, with the access that its hooks need.
func (c CLI) Enabled() (bool, error) {
	plugins := struct {
		Enabled bool     `json:"enabled"`
		Deny    []string `json:"deny"`
		Entries map[string]struct {
			Enabled bool `json:"enabled"`
			Hooks   struct {
				Conversation bool `json:"allowConversationAccess"`
			} `json:"hooks"`
		} `json:"entries"`
	}{Enabled: true}
	err := c.query(&plugins, "config", "get", "plugins")
	if !plugins.Enabled || slices.Contains(plugins.Deny, pluginID) {
		return false, i18n.Msg("openclaw.plugins_off")
	}
	entry := plugins.Entries[pluginID]
	return entry.Enabled && entry.Hooks.Conversation, err
}

// Install installs or upgrades the plugin from a folder and switches it on.
func (c CLI) Install(dir string) error {
	if _, err := c.Enabled(); err != nil {
		return err
	}
	if _, err := c.run(nil, "plugins", "install", dir, "--force", "--accept-capabilities"); err != nil {
		return err
	}
	// A reinstall keeps an earlier "enabled": false, and only a plugin that is enabled by name may change results.
	return c.configure(object{"enabled": true, "hooks": object{"allowConversationAccess": true}})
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
	Allow     []string `json:"allow"`
	AlsoAllow []string `json:"alsoAllow"`
	Others    object   `json:",embed"` //nolint:staticcheck // it does not know this option of the JSON module
}

// configure sets or, given nil, removes the plugin's entry, and with it the
// grants that keep the plan tool visible under every tool profile.
func (c CLI) configure(entry object) error {
	var (
		global toolPolicy
		agents struct {
			Entries map[string]struct {
				Tools toolPolicy `json:"tools"`
			} `json:"entries"`
		}
	)
	err := cmp.Or(c.query(&global, "config", "get", "tools"), c.query(&agents, "config", "get", "agents"))
	if err != nil {
		return err
	}
	add := entry != nil
	changes := object{"plugins": object{"entries": object{pluginID: entry}}}
	if !add && global.holdsOnlyGrant() {
		changes["tools"] = nil
	} else if change := global.grant(add); change != nil {
		changes["tools"] = change
	}
	own := object{}
	for id, agent := range agents.Entries {
		replacesGlobal := len(agent.Tools.Allow)+len(agent.Tools.AlsoAllow) > 0
		if change := agent.Tools.grant(add); change != nil && replacesGlobal {
			own[id] = object{"tools": change}
			changes["agents"] = object{"entries": own}
		}
	}
	return c.patch(changes)
}

func (p toolPolicy) holdsOnlyGrant() bool {
	return slices.Equal(p.AlsoAllow, []string{pluginID}) && len(p.Allow)+len(p.Others) == 0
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
