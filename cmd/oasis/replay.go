package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/app/audit"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
	"github.com/oasis-rules/oasis/render"
)

// maxReplayRows bounds each list on a screen; --json has the rest.
const maxReplayRows = 25

func (a *app) replayCommand() *cobra.Command {
	var o gate.Options
	cmd := a.bookCommand("replay", "help.log_replay", noArgs, func(b *book, _ []string) error {
		if _, err := os.Stat(o.Rules); o.Rules != "" && err != nil {
			return err
		}
		g, err := a.gate(o)
		if err != nil {
			return err
		}
		r, err := audit.Again(g, b.files, &b.filter)
		if err != nil || b.asJSON {
			return cmp.Or(err, wire.Write(a.out, r))
		}
		a.showReplay(&r)
		return nil
	})
	cmd.Flags().StringVar(&o.Profile, "profile", "", a.t("flag.check_profile"))
	cmd.Flags().StringVar(&o.Rules, "rules", "", a.t("flag.rules"))
	return cmd
}

func (a *app) showReplay(r *audit.Replay) {
	key, fewer := "replay.fewer", r.Before.Asked-r.After.Asked
	if fewer < 0 {
		key, fewer = "replay.more", -fewer
	}
	a.say(key, "calls", r.Before.All(), "before", r.Before.Asked, "after", r.After.Asked, "count", fewer)
	becoming := func(after verdict.Verdict) func(*audit.Replayed) string {
		return func(c *audit.Replayed) string {
			if c.After != after {
				return ""
			}
			return audit.Verdict(a.lang, c.Before) + " → " + audit.Verdict(a.lang, c.After)
		}
	}
	a.showReplayed("replay.blocked", r.NewlyBlocked, r.Changed, becoming(verdict.Block))
	a.showReplayed("replay.asked", r.NewlyAsked, r.Changed, becoming(verdict.Ask))
	a.showReplayed("replay.allowed", r.NewlyAllowed, r.Changed, becoming(verdict.Allow))
	a.showReplayed("replay.unfaithful", r.Unfaithful, r.Partial, func(c *audit.Replayed) string {
		if c.Partial[0] == ledger.PartialDisk {
			return a.t("replay.disk")
		}
		return a.t("replay.content")
	})
}

// showReplayed lists the calls for which label has something to say.
func (a *app) showReplayed(key string, count int, calls []audit.Replayed, label func(*audit.Replayed) string) {
	a.say(key, "count", count)
	var rows [][]string
	for i := 0; i < len(calls) && len(rows) < maxReplayRows; i++ {
		if c := &calls[i]; label(c) != "" {
			rows = append(rows, []string{"  " + c.ID, label(c), render.Excerpt(c.Tool+" "+c.Target, 120, nil)})
		}
	}
	if rows != nil {
		a.table(rows)
	}
	if count > len(rows) {
		a.print("  ", a.t("prompt.more", "count", count-len(rows))+" (--json)")
	}
}
