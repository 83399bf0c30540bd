package main

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/approvals"
	"github.com/oasis-rules/oasis/internal/config"
	"github.com/oasis-rules/oasis/internal/plan"
	"github.com/oasis-rules/oasis/internal/wire"
	"github.com/oasis-rules/oasis/render"
)

// withGate opens the gate for a command.
func (a *app) withGate(run func(g *gate.Gate, args []string) error) func([]string) error {
	return func(args []string) error {
		g, err := a.gate(gate.Options{})
		if err != nil {
			return err
		}
		return run(g, args)
	}
}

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

func (a *app) allowCommand() *cobra.Command {
	var (
		f        callFlags
		terms    gate.Terms
		duration string
		asJSON   bool
	)
	list := a.withGate(func(g *gate.Gate, _ []string) error {
		approved, refused, err := g.Owner().Approvals()
		if err != nil {
			return err
		}
		if asJSON {
			return wire.Write(a.out, map[string]any{"approved": approved, "refused": refused})
		}
		a.showApprovals(approved, refused)
		return nil
	})
	grant := func(approve func(g *gate.Gate, args []string) (*approvals.Entry, error)) func([]string) error {
		return a.withGate(func(g *gate.Gate, args []string) (err error) {
			if duration != "" {
				if terms.For, err = config.ParseDuration(duration); err != nil {
					return err
				}
			}
			entry, err := approve(g, args)
			if err == nil {
				a.showApprovals([]*approvals.Entry{entry}, nil)
			}
			return err
		})
	}
	permit := grant(func(g *gate.Gate, args []string) (*approvals.Entry, error) { return g.Owner().Permit(args[0], terms) })
	cmd := a.command("allow [ID]", "help.allow", optionalArg, func(args []string) error {
		if len(args) == 0 {
			return list(args)
		}
		return permit(args)
	})
	add := a.command("add 'COMMAND'", "help.allow_add", optionalArg, grant(func(g *gate.Gate, args []string) (*approvals.Entry, error) {
		call, err := f.call(g, args)
		if err != nil {
			return nil, err
		}
		if _, in, err := a.installer(gate.Options{}); err == nil && !in.Knows(f.agent) {
			a.say("owner.unknown_agent", "agent", f.agent)
		}
		return g.Owner().Approve(call, terms)
	}))
	a.addCallFlags(add, &f)
	add.Flags().Lookup("agent").Usage = a.t("flag.profile_agent")
	for _, c := range []*cobra.Command{cmd, add} {
		c.Flags().BoolVar(&terms.Once, "once", false, a.t("flag.once"))
		c.Flags().StringVar(&duration, "for", "", a.t("flag.for"))
		c.Flags().BoolVar(&terms.Wide, "wide", false, a.t("flag.wide"))
	}
	listing := a.command("list", "help.allow_list", noArgs, list)
	for _, c := range []*cobra.Command{cmd, listing} {
		c.Flags().BoolVar(&asJSON, "json", false, a.t("flag.json"))
	}
	cmd.AddCommand(listing, add, a.command("revoke ID", "help.allow_revoke", oneArg, a.withGate(func(g *gate.Gate, args []string) error {
		err := g.Owner().Revoke(args[0])
		if err == nil {
			a.say("owner.revoked", "id", args[0])
		}
		return err
	})))
	return cmd
}

func (a *app) showApprovals(approved, refused []*approvals.Entry) {
	if approved == nil && refused == nil {
		a.say("owner.no_approvals")
	}
	for i, entries := range [][]*approvals.Entry{approved, refused} {
		var rows [][]string
		for _, e := range entries {
			terms := []string{tilde(e.Dir)}
			if e.Wide {
				terms = append(terms, a.t("owner.wide", "scope", render.Escape(strings.Join(e.Keys.Scope, ", "))))
			}
			if e.Once {
				terms = append(terms, a.t("owner.once"))
			}
			if i == 0 && !e.Expires.IsZero() {
				terms = append(terms, a.t("owner.until", "time", localTime(e.Expires)))
			}
			rows = append(rows, []string{"  " + e.ID, render.Escape(e.Agent), e.Score.String(), render.Escape(e.Tool+" "+e.Subject) + "  (" + strings.Join(terms, "; ") + ")"})
		}
		if rows != nil {
			a.say([]string{"owner.approved", "owner.refused"}[i])
			a.table(rows)
		}
	}
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func (a *app) planCommand() *cobra.Command {
	call := gate.Call{}
	list := a.withGate(func(g *gate.Gate, _ []string) error {
		plans, err := plan.OpenStanding(g.Home()).List()
		if len(plans) == 0 && err == nil {
			a.say("owner.no_plans")
		}
		for _, p := range plans {
			a.showPlan(p)
		}
		return err
	})
	add := a.command("add FILE", "help.plan_add", oneArg, a.withGate(func(g *gate.Gate, args []string) error {
		var declared plan.Plan
		data, err := os.ReadFile(args[0])
		if err != nil {
			return err
		}
		if err = wire.Decode(data, &declared); err != nil {
			return i18n.Msg("ruleset.at_key", "key", args[0], "cause", err)
		}
		stored, err := g.Owner().StorePlan(call, declared)
		if err == nil {
			a.showPlan(stored)
		}
		return err
	}))
	remove := a.command("remove", "help.plan_remove", noArgs, a.withGate(func(g *gate.Gate, _ []string) error {
		if err := plan.OpenStanding(g.Home()).Remove(call.Agent, call.Job); err != nil {
			return err
		}
		a.say("owner.plan_removed")
		return g.Owner().Record("plan_removed", call.Agent, call.Job)
	}))
	for _, c := range []*cobra.Command{add, remove} {
		c.Flags().StringVar(&call.Agent, "agent", "main", a.t("flag.plan_agent"))
		c.Flags().StringVar(&call.Job, "job", plan.AnyJob, a.t("flag.job"))
	}
	add.Flags().StringVar(&call.Dir, "cwd", "", a.t("flag.cwd"))
	cmd := a.command("plan", "help.plan", noArgs, list)
	cmd.AddCommand(a.command("list", "help.plan_list", noArgs, list), add, remove)
	return cmd
}

func (a *app) showPlan(p *plan.Plan) {
	a.say("owner.plan", "agent", render.Escape(p.Agent), "job", render.Escape(p.Job), "goal", render.Escape(p.Goal))
	var rows [][]string
	for i, step := range p.Steps {
		rows = append(rows, []string{"  " + strconv.Itoa(i+1) + ".", step.Score.String(), render.Escape(step.Tool + " " + step.Target)})
	}
	a.table(rows)
}
