package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/internal/record/config"
	"github.com/oasis-rules/oasis/render"
)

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
		contacts, keys, err := g.Owner().Trusted()
		if err != nil {
			return err
		}
		skills, err := g.Owner().Skills()
		if err != nil {
			return err
		}
		if asJSON {
			return wire.Write(a.out, map[string]any{"approved": approved, "refused": refused, "contacts": contacts, "keys": keys, "skills": skills})
		}
		if len(approved)+len(refused)+len(contacts)+len(keys)+len(skills) == 0 {
			a.say("owner.no_approvals")
		}
		a.showApprovals(approved, refused)
		a.showContacts(contacts...)
		a.showBindings(keys...)
		a.showSkills(skills...)
		return nil
	})
	grant := func(approve func(g *gate.Gate, args []string) (*gate.Approval, error)) func([]string) error {
		return a.withGate(func(g *gate.Gate, args []string) (err error) {
			if duration != "" {
				if terms.For, err = config.ParseDuration(duration); err != nil {
					return err
				}
			}
			entry, err := approve(g, args)
			if err == nil {
				a.showApprovals([]*gate.Approval{entry}, nil)
			}
			return err
		})
	}
	permit := grant(func(g *gate.Gate, args []string) (*gate.Approval, error) { return g.Owner().Permit(args[0], terms) })
	cmd := a.command("allow [ID]", "help.allow", optionalArg, func(args []string) error {
		if len(args) == 0 {
			return list(args)
		}
		return permit(args)
	})
	add := a.command("add 'COMMAND'", "help.allow_add", optionalArg, grant(func(g *gate.Gate, args []string) (*gate.Approval, error) {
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
	cmd.AddCommand(listing, add, a.allowContactCommand(), a.allowKeyCommand(), a.allowSkillCommand(), a.command("revoke ID", "help.allow_revoke", oneArg, a.withGate(func(g *gate.Gate, args []string) error {
		err := g.Owner().Revoke(args[0])
		if err == nil {
			a.say("owner.revoked", "id", args[0])
		}
		return err
	})))
	return cmd
}

func (a *app) allowContactCommand() *cobra.Command {
	return a.command("contact ADDRESS", "help.allow_contact", oneArg, a.withGate(func(g *gate.Gate, args []string) error {
		contact, err := g.Owner().AddContact(args[0])
		if err == nil {
			a.showContacts(contact)
		}
		return err
	}))
}

func (a *app) allowKeyCommand() *cobra.Command {
	return a.command("key NAME HOST", "help.allow_key", arity{2, 2}, a.withGate(func(g *gate.Gate, args []string) error {
		binding, err := g.Owner().BindKey(args[0], args[1])
		if err == nil {
			a.showBindings(binding)
		}
		return err
	}))
}

func (a *app) showContacts(contacts ...gate.Contact) {
	var rows [][]string
	for _, c := range contacts {
		rows = append(rows, []string{"  " + c.ID, render.Escape(c.Address)})
	}
	a.section("allow.contacts", rows)
}

func (a *app) showBindings(bindings ...gate.Binding) {
	var rows [][]string
	for _, b := range bindings {
		rows = append(rows, []string{"  " + b.ID, b.Variable, render.Escape(b.Host)})
	}
	a.section("allow.keys", rows)
}

// section prints rows under a heading, or nothing if there are none.
func (a *app) section(heading string, rows [][]string) {
	if rows != nil {
		a.say(heading)
		a.table(rows)
	}
}

func (a *app) showApprovals(approved, refused []*gate.Approval) {
	for i, entries := range [][]*gate.Approval{approved, refused} {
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
