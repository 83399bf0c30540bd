package openclaw

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/config"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/render"
)

// maxListed keeps a list within one chat message.
const maxListed = 10

// chat is one use of /oasis by the owner.
type chat struct {
	g       *gate.Gate
	lang    i18n.Lang
	owner   gate.Owner
	app     App
	call    gate.Call
	channel string
	// private says that nobody else reads the answer.
	private bool
	words   []string
}

// command answers /oasis in chat.
func command(g *gate.Gate, m *Message, app App) string {
	lang := g.Lang()
	if !m.requester().IsOwner {
		return lang.T("chat.owner_only")
	}
	if m.Session.GuardedAs == "" {
		return lang.T("chat.unguarded")
	}
	c := &chat{
		g: g, lang: lang, owner: g.Owner(), app: app, call: m.call(), channel: m.requester().Channel,
		private: m.inPrivateChat(), words: strings.Fields(m.Event.Content),
	}
	text, err := c.run()
	if err != nil {
		return "OASIS: " + render.Literal(lang.Error(err))
	}
	return text
}

// inPrivateChat needs the host's word that a chat is private. A group may share the main session.
func (m *Message) inPrivateChat() bool {
	if strings.Contains(m.Event.From, ":group:") || strings.Contains(m.Event.From, ":channel:") {
		return false
	}
	return m.Session.ChatType == "direct" || m.requester().Channel == "webchat"
}

func (c *chat) word(i int) string {
	if i >= len(c.words) {
		return ""
	}
	return c.words[i]
}

func (c *chat) run() (string, error) {
	verb, name := strings.ToLower(c.word(0)), c.word(1)
	switch {
	case verb == "" || verb == "status":
		return c.status()
	case verb == "today":
		return c.privately(c.app.Today)
	case verb == "undo":
		return c.undo()
	case verb == "clear":
		return c.done(c.owner.ClearMarks(c.call))
	case verb == "allow":
		return c.allow()
	case name == "":
		return c.usage(), nil
	case verb == "profile":
		if err := c.owner.SetProfile(c.call.Agent, name); err != nil {
			return "", err
		}
		return c.done(c.app.Rerender())
	case verb == "deny" || verb == "default":
		return c.done(c.owner.SetTool(c.call.Agent, name, verb))
	case verb == "revoke":
		return c.done(c.owner.Revoke(name))
	case verb == "trust":
		return c.trust(name)
	}
	return c.usage(), nil
}

func (c *chat) usage() string { return c.lang.T("chat.usage", "profiles", c.g.Rules().ProfileList()) }

// done confirms the command, unless it failed.
func (c *chat) done(err error) (string, error) {
	return c.lang.T("chat.done", "what", render.Code(render.Escape(strings.Join(c.words, " ")))), err
}

// privately gives an answer that holds addresses, paths or commands.
func (c *chat) privately(answer func() (string, error)) (string, error) {
	if !c.private {
		return c.lang.T("chat.private_only"), nil
	}
	return answer()
}

func (c *chat) trust(sender string) (string, error) {
	if !strings.Contains(sender, ":") {
		sender = c.channel + ":" + sender
	}
	trust := cmp.Or(c.word(2), string(gate.Operator))
	c.words = []string{"trust", sender, trust}
	return c.done(c.owner.SetTrust(sender, gate.Trust(trust)))
}

func (c *chat) allow() (string, error) {
	name := c.word(1)
	switch kind := strings.ToLower(name); {
	case kind == "" || kind == "list":
		return c.privately(c.allowed)
	case kind == "contact" && len(c.words) > 2:
		_, err := c.owner.AddContact(strings.Join(c.words[2:], " "))
		return c.done(err)
	case kind == "key" && len(c.words) == 4:
		_, err := c.owner.BindKey(c.words[2], c.words[3])
		return c.done(err)
	case kind == "contact" || kind == "key":
		return c.usage(), nil
	case c.namesTool(kind):
		return c.done(c.owner.SetTool(c.call.Agent, name, "allow"))
	}
	return c.done(c.permit(name, c.words[2:]))
}

// namesTool tells a tool from an id, so that a mistyped id is an error and allows no tool.
func (c *chat) namesTool(name string) bool {
	if ledger.IsHex(name, len(name)) {
		return false
	}
	return c.g.Rules().Tool(name).Known || strings.Contains(name, "_")
}

func (c *chat) permit(id string, words []string) (err error) {
	var terms gate.Terms
	for _, word := range words {
		switch word {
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
	_, err = c.owner.Permit(id, terms)
	return err
}

// allowed lists what /oasis allow can permit and /oasis revoke can take back.
func (c *chat) allowed() (string, error) {
	approved, refused, err := c.owner.Approvals()
	if err != nil {
		return "", err
	}
	contacts, bindings, err := c.owner.Trusted()
	if err != nil {
		return "", err
	}
	call := func(a *gate.Approval) string { return entry(a.ID, a.Tool+" "+a.Subject) }
	contact := func(c gate.Contact) string { return entry(c.ID, c.Address) }
	binding := func(b gate.Binding) string { return entry(b.ID, b.Variable+" → "+b.Host) }
	lines := slices.Concat(
		list(c.lang, c.lang.T("chat.refused"), refused, call),
		list(c.lang, c.lang.T("chat.approved"), approved, call),
		list(c.lang, c.lang.T("allow.contacts"), contacts, contact),
		list(c.lang, c.lang.T("allow.keys"), bindings, binding),
	)
	if len(lines) == 0 {
		return c.lang.T("chat.nothing_allowed"), nil
	}
	return strings.Join(append(lines, c.lang.T("chat.how_to_revoke")), "\n"), nil
}

func entry(id, what string) string {
	return render.Code(id) + " " + render.Code(render.Excerpt(what, 70, nil))
}

// list returns a heading with its first items, or nothing if there are none.
func list[T any](lang i18n.Lang, heading string, items []T, line func(T) string) []string {
	if len(items) == 0 {
		return nil
	}
	lines := []string{heading}
	for _, item := range items[:min(len(items), maxListed)] {
		lines = append(lines, "• "+line(item))
	}
	if more := len(items) - maxListed; more > 0 {
		lines = append(lines, "• "+lang.T("chat.more", "count", more))
	}
	return lines
}

// status may be asked in a group, so it only counts the approvals.
func (c *chat) status() (string, error) {
	marks, err := c.owner.Marks(c.call)
	if err != nil {
		return "", err
	}
	approved, refused, err := c.owner.Approvals()
	if err != nil {
		return "", err
	}
	profile := c.g.Profile(c.call.Agent)
	text := render.Literal(c.g.Rules().Profiles[profile].Text.In(c.lang))
	lines := []string{
		c.lang.T("chat.status", "agent", render.Code(c.call.Agent), "profile", render.Code(profile), "text", text),
	}
	for _, mark := range slices.Sorted(maps.Keys(marks)) {
		lines = append(lines, c.lang.T("chat.mark", "mark", mark, "source", render.Code(marks[mark])))
	}
	lines = append(lines, c.lang.T("chat.counts", "approved", len(approved), "refused", len(refused)), c.usage())
	return strings.Join(lines, "\n"), nil
}
