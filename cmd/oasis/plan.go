package main

import (
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/render"
)

func (a *app) planCommand() *cobra.Command {
	call := gate.Call{}
	list := a.withGate(func(g *gate.Gate, _ []string) error {
		plans, err := g.Owner().Plans()
		if len(plans) == 0 && err == nil {
			a.say("owner.no_plans")
		}
		for _, p := range plans {
			a.showPlan(p)
		}
		return err
	})
	add := a.command("add FILE", "help.plan_add", oneArg, a.withGate(func(g *gate.Gate, args []string) error {
		var declared gate.Plan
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
		err := g.Owner().RemovePlan(call.Agent, call.Job)
		if err == nil {
			a.say("owner.plan_removed")
		}
		return err
	}))
	for _, c := range []*cobra.Command{add, remove} {
		c.Flags().StringVar(&call.Agent, "agent", "main", a.t("flag.plan_agent"))
		c.Flags().StringVar(&call.Job, "job", gate.AnyJob, a.t("flag.job"))
	}
	add.Flags().StringVar(&call.Dir, "cwd", "", a.t("flag.cwd"))
	cmd := a.command("plan", "help.plan", noArgs, list)
	cmd.AddCommand(a.command("list", "help.plan_list", noArgs, list), add, remove)
	return cmd
}

func (a *app) showPlan(p gate.Plan) {
	a.say("owner.plan", "agent", render.Escape(p.Agent), "job", render.Escape(p.Job), "goal", render.Escape(p.Goal))
	var rows [][]string
	for i, step := range p.Steps {
		call := render.Escape(step.Tool + " " + step.Target)
		rows = append(rows, []string{"  " + strconv.Itoa(i+1) + ".", step.Score.String(), call})
	}
	a.table(rows)
}
