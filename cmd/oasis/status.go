package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/install"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/render"
)

func (a *app) statusCommand() *cobra.Command {
	var (
		choice install.Choice
		asJSON bool
	)
	cmd := a.command("status", "help.status", noArgs, func([]string) error {
		_, in, err := a.installer(gate.Options{})
		if err != nil {
			return err
		}
		var targets []install.Target
		if choice.Empty() {
			targets, err = in.Discover()
		} else if targets, err = in.Resolve(&choice, false); err != nil {
			return err
		}
		if statuses := in.Status(targets); asJSON {
			_ = wire.Write(a.out, statuses) // a closed output has no reader to tell
		} else {
			a.showStatus(statuses)
		}
		return err
	})
	a.addChoiceFlags(cmd, &choice)
	cmd.Flags().BoolVar(&asJSON, "json", false, a.t("flag.json"))
	return cmd
}

func (a *app) showStatus(statuses []install.Status) {
	if len(statuses) == 0 {
		a.say("status.none")
		return
	}
	rows := [][]string{{a.t("status.agent"), a.t("status.rules"), a.t("status.guard"), a.t("status.profile"), a.t("status.folder")}}
	for _, s := range statuses {
		rows = append(rows, []string{render.Escape(s.Name()), s.Rules.Message().In(a.lang), s.Guard.Message().In(a.lang), s.Profile, tilde(s.Dir)})
	}
	a.table(rows)
	for _, s := range statuses {
		if s.Problem != nil {
			a.print("! ", render.Escape(s.Name())+": "+a.lang.Error(s.Problem))
		}
	}
	if slices.ContainsFunc(statuses, func(s install.Status) bool {
		return s.Rules == install.Outdated || s.Guard == install.Stale || s.Guard == install.Broken
	}) {
		a.say("status.update")
	}
}

func (a *app) doctorCommand() *cobra.Command {
	return a.command("doctor", "help.doctor", noArgs, func([]string) (status error) {
		_, in, err := a.installer(gate.Options{})
		if err != nil {
			return i18n.Msg("doctor.settings", "cause", err)
		}
		diagnoses := in.Doctor()
		if len(diagnoses) == 0 {
			a.say("doctor.nothing")
			return exitAsk
		}
		for _, d := range diagnoses {
			verdict := "doctor.is_configured"
			switch {
			case slices.ContainsFunc(d.Checks, func(c install.Check) bool { return !c.OK }):
				verdict, status = "doctor.is_failing", exitAsk
			case d.Live:
				verdict = "doctor.is_live"
			case d.Guard == install.Off:
				verdict = "setup.rules_only"
			}
			a.print("", fmt.Sprintf("%s (%s): %s", render.Escape(d.Name()), tilde(d.Dir), a.t(verdict)))
			for _, c := range d.Checks {
				lead := "  ✓ "
				if !c.OK {
					lead = "  ✗ "
				} else if c.Caution {
					lead = "  ! "
				}
				a.print(lead, a.lang.Error(c.Message))
			}
		}
		return status
	})
}
