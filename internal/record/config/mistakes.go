package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/spelling"
	"github.com/oasis-rules/oasis/rules"
)

// Mistakes returns the settings that load and then do nothing, because they
// misspell an agent or a tool. knownAgents names the agents beside the hosts' own.
// Any other name may be a Go caller's agent or a plugin's tool, and is left alone.
func (c *Config) Mistakes(set *rules.Set, knownAgents []string) (mistakes []error) {
	hosts, tools := set.Hosts.Names(), set.Tools.Names()
	agents := slices.Concat(knownAgents, hosts)
	for _, agent := range slices.Sorted(maps.Keys(c.Agents)) {
		if !slices.Contains(agents, agent) {
			if meant := cmp.Or(spelling.Nearest(agent, agents), productOf(agent, hosts)); meant != "" {
				cause := i18n.Msg("config.no_such_agent", "name", agent, "meant", meant)
				mistakes = append(mistakes, c.fault(agent, cause))
			}
		}
		for _, tool := range slices.Sorted(maps.Keys(c.Agents[agent].Tools)) {
			if mistake := toolMistake(set, tool, tools); mistake != nil {
				mistakes = append(mistakes, c.fault(tool, mistake))
			}
		}
	}
	for _, sender := range slices.Sorted(maps.Keys(c.Senders)) {
		if !strings.Contains(sender, ":") {
			mistakes = append(mistakes, c.fault(sender, i18n.Msg("config.bare_sender", "name", sender)))
		}
	}
	return mistakes
}

// productOf returns the host of which name is the full product name, as claude-code is of claude.
func productOf(name string, hosts []string) string {
	name = strings.ToLower(name)
	for _, host := range hosts {
		rest, ok := strings.CutPrefix(name, host)
		if ok && slices.Contains([]string{"code", "cli", "server", "proxy"}, strings.Trim(rest, "-_ ")) {
			return host
		}
	}
	return ""
}

func toolMistake(set *rules.Set, tool string, known []string) error {
	if strings.Contains(tool, "*") {
		return i18n.Msg("config.tool_wildcard", "name", tool)
	}
	if meant := spelling.Nearest(tool, known); meant != "" && !set.Tool(tool).Known {
		return i18n.Msg("config.no_such_tool", "name", tool, "meant", meant)
	}
	return nil
}
