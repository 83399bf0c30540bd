package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
)

func (a *app) profileCommand() *cobra.Command {
	var agent string
	cmd := a.command("profile [NAME]", "help.profile", optionalArg, func(args []string) error {
		// Naming the profile lets it replace a misspelt one in the config.
		name := append(args, "")[0]
		g, in, err := a.installer(gate.Options{Profile: name})
		if err != nil {
			return err
		}
		if name == "" {
			a.table(a.profileRows(g.Rules().Profiles, profileNames(g.Rules().Profiles), g.Profile(agent)))
			return nil
		}
		others, err := in.SwitchProfile(agent, name)
		if err != nil {
			return err
		}
		if a.say("owner.profile_set", "name", name, "agent", cmp.Or(agent, a.t("setup.default"))); len(others) > 0 {
			a.say("owner.profile_own", "agents", others)
		} else if agent != "" && !in.Knows(agent) {
			a.say("owner.unknown_agent", "agent", agent)
		}
		return a.rerender()
	})
	cmd.Flags().StringVar(&agent, "agent", "", a.t("flag.profile_agent"))
	return cmd
}
