package openclaw

import (
	"maps"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/config"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/render"
)

// command answers /oasis in chat.
func command(g *gate.Gate, m *Message, rerender func() error) string {
	lang := g.Lang()
	if m.Ctx.Requester == nil || !m.Ctx.Requester.IsOwner {
		return lang.T("chat.owner_only")
	}
	if m.Session.GuardedAs == "" {
		return lang.T("chat.unguarded")
	}
	words := append(strings.Fields(m.Event.Content), "", "", "")
	verb, name, extra := strings.ToLower(words[0]), words[1], words[2]
	owner, call := g.Owner(), m.call()
	var err error
	switch {
	case verb == "" || verb == "status":
		return status(g, call)
	case verb == "clear":
		err = owner.ClearMarks(call)
	case name == "":
		return lang.T("chat.usage", "profiles", g.Rules().ProfileList())
	case verb == "profile":
		if err = owner.SetProfile(call.Agent, name); err == nil {
			err = rerender()
		}
	case verb == "allow" && (ledger.IsHex(strings.ToLower(name), len(name)) || !g.Rules().Tool(name).Known && !strings.Contains(name, "_")):
		err = permit(owner, name, words[2:])
	case verb == "allow" || verb == "deny" || verb == "default":
		err = owner.SetTool(call.Agent, name, verb)
	case verb == "revoke":
		err = owner.Revoke(name)
	case verb == "trust":
		if !strings.Contains(name, ":") {
			name = m.Ctx.Requester.Channel + ":" + name
		}
		if extra == "" {
			extra = string(gate.Operator)
		}
		err = owner.SetTrust(name, gate.Trust(extra))
		words = []string{verb, name, extra}
	default:
		return lang.T("chat.usage", "profiles", g.Rules().ProfileList())
	}
	if err != nil {
		return "OASIS: " + render.Literal(lang.Error(err))
	}
	return lang.T("chat.done", "what", render.Code(strings.TrimSpace(strings.Join(words, " "))))
}

func permit(owner gate.Owner, id string, words []string) (err error) {
	var terms gate.Terms
	for _, word := range words {
		switch word {
		case "":
		case "once":
			terms.Once = true
		case "wide":
			terms.Wide = true
		default:
			if terms.For, err = config.ParseDuration(word); err != nil {
				return err
			}
		}
	}
	_, err = owner.Permit(id, terms)
	return err
}

func status(g *gate.Gate, call gate.Call) string {
	lang := g.Lang()
	marks, err := g.Owner().Marks(call)
	if err != nil {
		return "OASIS: " + render.Literal(lang.Error(err))
	}
	profile := g.Profile(call.Agent)
	lines := []string{lang.T("chat.status", "agent", render.Code(call.Agent), "profile", render.Code(profile), "text", render.Literal(g.Rules().Profiles[profile].Text.In(lang)))}
	for _, mark := range slices.Sorted(maps.Keys(marks)) {
		lines = append(lines, lang.T("chat.mark", "mark", mark, "source", render.Code(marks[mark])))
	}
	return strings.Join(append(lines, waiting(g, lang), lang.T("chat.usage", "profiles", g.Rules().ProfileList())), "\n")
}

// waiting only counts the refused calls: /oasis may be asked in a group.
func waiting(g *gate.Gate, lang i18n.Lang) string {
	approved, refused, err := g.Owner().Approvals()
	if err != nil {
		return render.Literal(lang.Error(err))
	}
	return lang.T("chat.counts", "approved", len(approved), "refused", len(refused))
}
