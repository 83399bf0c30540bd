package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/app/audit"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/internal/record/config"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
	"github.com/oasis-rules/oasis/render"
)

// book is the ledger and the part of it that the flags pick.
type book struct {
	home   string
	files  []ledger.File
	filter audit.Filter
	asJSON bool
}

// bookCommand makes a command that reads the ledger through the filter flags.
func (a *app) bookCommand(use, key string, args arity, run func(b *book, args []string) error) *cobra.Command {
	var (
		b                      book
		decision, since, until string
	)
	cmd := a.command(use, key, args, func(args []string) (err error) {
		verdicts := []verdict.Verdict{verdict.Allow, verdict.Ask, verdict.Block}
		if b.filter.Decision = verdict.Verdict(decision); decision != "" && !slices.Contains(verdicts, b.filter.Decision) {
			return i18n.Msg("ruleset.unknown_value", "value", decision, "known", verdicts)
		}
		for into, text := range map[*time.Time]string{&b.filter.Since: since, &b.filter.Until: until} {
			if text != "" && err == nil {
				*into, err = audit.ParseTime(text, time.Now())
			}
		}
		if err == nil {
			b.home, err = config.Home(a.homeFlag)
		}
		if err == nil {
			b.files, err = ledger.Open(b.home).Files()
		}
		if err != nil {
			return err
		}
		return run(&b, args)
	})
	flags := cmd.Flags()
	flags.StringVar(&b.filter.Agent, "agent", "", a.t("flag.log_agent"))
	flags.StringVar(&decision, "decision", "", a.t("flag.decision"))
	flags.StringVar(&since, "since", "", a.t("flag.since"))
	flags.StringVar(&until, "until", "", a.t("flag.until"))
	flags.BoolVar(&b.asJSON, "json", false, a.t("flag.json"))
	return cmd
}

func (a *app) logCommand() *cobra.Command {
	var (
		follow, summary bool
		limit           int
		cmd             *cobra.Command
	)
	cmd = a.bookCommand("log [ID]", "help.log", optionalArg, func(b *book, args []string) error {
		switch {
		case len(args) > 0:
			return a.showRecord(b, args[0])
		case summary:
			return a.summarise(b)
		case limit <= 0 || b.asJSON && !follow && !cmd.Flags().Changed("limit"):
			limit = math.MaxInt
		}
		follower := ledger.Open(b.home).Follow()
		if err := a.list(b, limit, follow); err != nil || !follow {
			return err
		}
		return follower.Run(cmd.Context(), b.printer(a))
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 50, a.t("flag.limit"))
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, a.t("flag.follow"))
	cmd.Flags().BoolVar(&summary, "summary", false, a.t("flag.summary"))
	cmd.AddCommand(a.verifyCommand(), a.proveCommand(), a.exportCommand(), a.replayCommand(), a.pruneCommand())
	return cmd
}

func (a *app) list(b *book, limit int, follow bool) error {
	if limit == math.MaxInt {
		return ledger.Each(b.files, b.printer(a))
	}
	entries, err := ledger.Last(b.files, limit, b.filter.Keeps)
	if len(entries) == 0 && !follow && !b.asJSON {
		a.say("log.empty")
	}
	for _, entry := range entries {
		b.printer(a)(entry)
	}
	return err
}

var (
	decisionWords = map[verdict.Verdict]string{verdict.Allow: "log.allow", verdict.Ask: "log.ask", verdict.Block: "log.block"}
	eventWords    = map[string]string{
		"approved": "event.approved", "always": "event.always", "declined": "event.declined", "unanswered": "event.unanswered",
		"undelivered": "event.undelivered", "ran": "event.ran", "failed": "event.failed", "installed": "event.installed",
		"uninstalled": "event.uninstalled", "loaded": "event.loaded", "config_set": "event.config_set", "approval_added": "event.approval_added",
		"approval_widened": "event.approval_widened", "approval_revoked": "event.approval_revoked", "marks_cleared": "event.marks_cleared", "plan_removed": "event.plan_removed",
		"doctor": "event.doctor",
	}
	kindWords = map[ledger.Kind]string{
		ledger.KindAnswer: "log.answer", ledger.KindOutcome: "log.outcome", ledger.KindPolicy: "log.policy", ledger.KindPlan: "log.plan",
	}
)

func (b *book) printer(a *app) func(ledger.Entry) {
	return func(entry ledger.Entry) {
		switch {
		case !b.filter.Keeps(entry):
			return
		case b.asJSON:
			_ = wire.Write(a.out, entry.Record) // a closed output has no reader to tell
			return
		}
		e := entry.Event()
		word, score := a.t(cmp.Or(decisionWords[e.Decision], kindWords[e.Kind], "log.other")), ""
		if e.Score != nil {
			score = e.Score.String()
		}
		what := strings.Fields(strings.Join([]string{e.Agent, a.t(cmp.Or(eventWords[e.What], e.What)), e.Tool, e.Target, string(e.Data)}, " "))
		if e.Decision != "" && e.Decision != verdict.Allow {
			what = append(what, "("+string(e.Reason)+")")
		}
		lead := fmt.Sprintf("%s %s %s %s ", entry.ShortID(), localTime(entry.Time())[5:], render.Pad(word, 7), render.Pad(score, 3))
		if columns := a.style().Columns; columns > 0 && columns < 70 {
			a.print("", strings.TrimSpace(lead))
			lead = "    "
		}
		a.print(lead, render.Escape(strings.Join(what, " ")))
	}
}

func (a *app) showRecord(b *book, id string) error {
	entry, err := ledger.Find(b.files, id)
	if err != nil {
		return err
	}
	if b.asJSON {
		return wire.Write(a.out, entry.Record)
	}
	data, err := json.Marshal(entry.Record, jsontext.WithIndent("  "))
	for line := range strings.SplitSeq(string(data), "\n") {
		fmt.Fprintln(a.out, render.Escape(line))
	}
	return err
}

func (a *app) summarise(b *book) error {
	s, err := audit.Summarise(b.files, &b.filter)
	if err != nil || b.asJSON {
		return cmp.Or(err, wire.Write(a.out, s))
	}
	a.say("log.totals", "allow", s.Total.Allowed, "ask", s.Total.Asked, "block", s.Total.Blocked)
	if len(s.Causes) == 0 {
		return nil
	}
	rows := [][]string{{a.t("log.ask"), a.t("log.block"), a.t("log.cause")}}
	for _, c := range s.Causes {
		rows = append(rows, []string{strconv.Itoa(c.Asked), strconv.Itoa(c.Blocked), render.Escape(c.Cause)})
	}
	a.table(rows)
	a.say("log.silence")
	return nil
}

func (a *app) exportCommand() *cobra.Command {
	cmd := a.bookCommand("export --sarif", "help.log_export", noArgs, func(b *book, _ []string) error {
		g, err := a.gate(gate.Options{})
		if err != nil {
			return err
		}
		defer fmt.Fprintln(a.out)
		return audit.SARIF(a.out, b.files, &b.filter, g.Rules(), a.lang)
	})
	cmd.Flags().Bool("sarif", true, a.t("flag.sarif"))
	return cmd
}
