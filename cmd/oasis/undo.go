package main

import (
	"bufio"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/render"
)

// maxListed is how many changes a terminal is shown.
const maxListed = 30

type undoFlags struct {
	last, yes, diff, forget, asJSON bool
	to                              string
}

func (a *app) undoCommand() *cobra.Command {
	var f undoFlags
	cmd := a.command("undo [ID]", "help.undo", optionalArg, a.withGate(func(g *gate.Gate, args []string) error {
		if f.last {
			args = append(args, gate.LastSaved)
		}
		if err := f.check(args); err != nil {
			return err
		}
		switch {
		case len(args) == 0:
			return a.listSaved(g, f.asJSON)
		case f.forget:
			id, err := g.Owner().ForgetSaved(args[0])
			if err == nil {
				a.say("undo.forgotten", "id", id)
			}
			return err
		}
		return a.restore(g, args[0], &f)
	}))
	cmd.Flags().BoolVar(&f.last, "last", false, a.t("flag.undo_last"))
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, a.t("flag.undo_yes"))
	cmd.Flags().StringVar(&f.to, "to", "", a.t("flag.undo_to"))
	cmd.Flags().BoolVar(&f.diff, "diff", false, a.t("flag.undo_diff"))
	cmd.Flags().BoolVar(&f.forget, "forget", false, a.t("flag.undo_forget"))
	cmd.Flags().BoolVar(&f.asJSON, "json", false, a.t("flag.undo_json"))
	return cmd
}

func (f *undoFlags) check(ids []string) error {
	jobs := count(f.to != "", f.diff, f.forget)
	needsID := jobs > 0 || f.yes
	switch {
	case jobs > 1:
		return i18n.Msg("undo.one_job")
	case len(ids) > 1, len(ids) == 0 && needsID:
		return i18n.Msg("undo.which")
	case len(ids) == 1 && f.asJSON:
		return i18n.Msg("undo.json_lists")
	}
	return nil
}

// savedLine is a line of `oasis undo --json`.
type savedLine struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Host    string    `json:"host"`
	Agent   string    `json:"agent"`
	Tool    string    `json:"tool"`
	Subject string    `json:"subject"`
	Paths   []string  `json:"paths"`
	Files   int       `json:"files"`
	Bytes   int64     `json:"bytes"`
}

func (a *app) listSaved(g *gate.Gate, asJSON bool) error {
	list, err := g.Owner().Saved()
	if err != nil {
		return err
	}
	if !asJSON {
		a.showSaved(list)
		return nil
	}
	for _, s := range list {
		line := savedLine{s.ID, s.Time, s.Host, s.Agent, s.Tool, s.Subject, s.Lost, s.Files, s.Bytes}
		if err := wire.Write(a.out, line); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) showSaved(list []gate.Saved) {
	if len(list) == 0 {
		a.say("undo.empty")
		return
	}
	shown := list
	if isTerminal(a.out) {
		shown = list[:min(len(list), maxListed)]
	}
	var rows [][]string
	for _, s := range shown {
		call := render.Shorten(strings.TrimSpace(s.Tool+" "+s.Subject), 60)
		rows = append(rows, []string{s.ID, localTime(s.Time), render.Escape(a.lost(&s) + "  (" + call + ")")})
	}
	a.table(rows)
	if len(shown) < len(list) {
		a.say("undo.older", "count", len(list)-len(shown))
	}
	fmt.Fprintln(a.out)
	a.say("undo.hint")
}

// lost names what a change lost: its one path, or the folder of several.
func (a *app) lost(s *gate.Saved) string {
	place := s.Paths[0]
	for _, name := range s.Paths[1:] {
		for place != "/" && !strings.HasPrefix(name, place+"/") {
			place = filepath.Dir(place)
		}
	}
	if len(s.Lost) == 1 {
		return tilde(place)
	}
	return a.t("undo.files_in", "path", tilde(place), "count", s.Files)
}

func (a *app) restore(g *gate.Gate, id string, f *undoFlags) error {
	plan, err := g.Owner().PlanUndo(id, f.to)
	if err != nil {
		return err
	}
	if f.diff && len(plan.Steps) > 0 {
		return plan.Diff(a.out)
	}
	fmt.Fprintln(a.out, plan.Summary())
	if len(plan.Steps) == 0 {
		return nil
	}
	// New files in a folder that the owner has just named need no question.
	harmless := f.to != "" && !plan.Replaces()
	if !f.yes && !harmless && !a.agrees() {
		a.say("undo.cancelled")
		return exitAsk
	}
	replaced, err := plan.Apply()
	if err == nil {
		a.say("undo.restored")
	}
	if replaced != "" {
		a.say("undo.kept", "id", replaced)
	}
	return err
}

// agrees asks until the reply is clear. An empty one, or the end of input, declines.
func (a *app) agrees() bool {
	for replies := bufio.NewScanner(asText(a.in)); ; {
		a.say("undo.confirm")
		if !replies.Scan() {
			return false
		}
		reply := strings.ToLower(strings.TrimSpace(replies.Text()))
		if i18n.IsYes(reply) {
			return true
		}
		if i18n.ParseReply(reply) == i18n.Decline || slices.Contains([]string{"", "n", "아니", "아니요", "아니오"}, reply) {
			return false
		}
		a.say("prompt.unclear")
	}
}
