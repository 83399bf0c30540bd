package openclaw

import (
	"cmp"
	"math"
	"slices"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
)

// approval is a question that the gateway has open.
type approval struct {
	ID      string  `json:"id"`
	Created float64 `json:"createdAtMs"`
	Request struct {
		Plugin  string `json:"pluginId"`
		Channel string `json:"turnSourceChannel"`
		Chat    string `json:"turnSourceTo"`
		Account string `json:"turnSourceAccountId"`
		Session string `json:"sessionKey"`
	} `json:"request"`
}

type resolution struct {
	ApprovalID string `json:"approvalId"`
	Decision   string `json:"decision"`
}

// dmChannels put an approval in the owner's private chat unless set otherwise.
// Other channels ask in the chat that the turn came from.
var dmChannels = []string{"telegram", "discord", "slack", "matrix"}

// reply turns the owner's plain word into the answer to the one question that
// they can see. The plugin first asks without the list, which is slow to get.
func (m *Message) reply(lang i18n.Lang) Answer {
	word := i18n.ParseReply(m.Event.Content)
	if word == i18n.Unclear || m.sender().Trust != gate.Operator {
		return Answer{}
	}
	open := slices.DeleteFunc(m.Approvals, func(a approval) bool { return !m.saw(&a) })
	switch {
	case !slices.ContainsFunc(open, func(a approval) bool { return a.Request.Plugin == "oasis" }):
		return Answer{IsReply: true}
	case len(open) > 1:
		return Answer{Text: lang.T("chat.several", "count", len(open))}
	case word == i18n.Approve:
		return Answer{Resolve: &resolution{open[0].ID, "allow-once"}, Text: lang.T("prompt.approved")}
	}
	return Answer{Resolve: &resolution{open[0].ID, "deny"}, Text: lang.T("prompt.declined")}
}

// saw reports whether a question was shown in this message's chat and bot account before it was written.
func (m *Message) saw(a *approval) bool {
	writtenAt := cmp.Or(m.Event.Timestamp, m.ReceivedAt)
	if math.Mod(writtenAt, 1000) == 0 {
		writtenAt += 999 // the channel counts in whole seconds
	}
	sameBot := cmp.Or(a.Request.Account, "default") == cmp.Or(m.Ctx.AccountID, "default")
	if min(writtenAt, m.ReceivedAt) < a.Created || a.Request.Channel != m.Ctx.ChannelID || !sameBot {
		return false
	}
	shownIn := m.ShownIn
	if shownIn == "" && slices.Contains(dmChannels, m.Ctx.ChannelID) {
		shownIn = "dm"
	}
	switch shownIn {
	case "dm":
		return !m.Event.IsGroup
	case "both":
		return !m.Event.IsGroup || m.inChatOf(a)
	}
	return m.inChatOf(a)
}

// inChatOf reports whether this message is in the chat whose turn raised a question.
func (m *Message) inChatOf(a *approval) bool {
	if a.Request.Chat == "" {
		return a.Request.Session == m.Ctx.SessionKey
	}
	return m.Ctx.ConversationID == a.Request.Chat || m.Ctx.ConversationID == bareID(a.Request.Chat)
}
