// Package openclaw translates between OpenClaw and the gate, and holds the
// plugin that carries its events.
package openclaw

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/gate"
)

// Host is OpenClaw's name in records and on the command line.
const Host = "openclaw"

// Message is what the plugin sends: one of OpenClaw's hook events, and what
// only the plugin can look up.
type Message struct {
	Hook  string `json:"hook"`
	Event struct {
		ToolName  string         `json:"toolName"`
		ToolKind  string         `json:"toolKind"`
		Params    map[string]any `json:"params"`
		Result    any            `json:"result"`
		Error     string         `json:"error"`
		Unscanned bool           `json:"unscanned"`
		Content   string         `json:"content"`
		IsGroup   bool           `json:"isGroup"`
		Timestamp float64        `json:"timestamp"`
		Reason    string         `json:"reason"`
		Decision  string         `json:"decision"`
		Ticket    string         `json:"ticket"`
	} `json:"event"`
	Ctx struct {
		SessionKey     string     `json:"sessionKey"`
		RunID          string     `json:"runId"`
		Channel        string     `json:"channel"`
		ChannelID      string     `json:"channelId"` // a channel in message hooks, a chat in tool hooks
		AccountID      string     `json:"accountId"`
		ConversationID string     `json:"conversationId"`
		SenderID       string     `json:"senderId"`
		Requester      *requester `json:"requester"`
	} `json:"ctx"`
	// Session is the conversation at the top of a subagent's lineage.
	Session struct {
		Key       string `json:"key"`
		Spawned   bool   `json:"spawned"`
		ChatType  string `json:"chatType"`
		GuardedAs string `json:"guardedAs"` // the agent whose settings apply, or empty
	} `json:"session"`
	Turn struct {
		Trigger    string `json:"trigger"`
		Provenance string `json:"provenance"`
	} `json:"turn"`
	Workspace string   `json:"workspace"`
	Owners    []string `json:"owners"`

	ReceivedAt float64    `json:"receivedAt"`
	ShownIn    string     `json:"shownIn"` // the channel's execApprovals.target
	Approvals  []approval `json:"approvals"`
}

type requester struct {
	Channel   string `json:"channel"`
	AccountID string `json:"accountId"`
	SenderID  string `json:"senderId"`
	IsOwner   bool   `json:"senderIsOwner"`
}

// call returns a tool event as a call. Its sender comes from the host's context alone.
func (m *Message) call() gate.Call {
	from := cmp.Or(m.Ctx.Requester, &requester{})
	call := m.conversation(from.Channel, from.SenderID, from.IsOwner)
	call.Tool, call.Params, call.Turn, call.Asker = m.Event.ToolName, m.Event.Params, m.Ctx.RunID, gate.NobodyAsks
	if m.Event.ToolKind != "" {
		call.Tool = m.Event.ToolKind
	} else if _, ok := call.Params["command"]; ok && call.Tool == "exec" {
		delete(call.Params, "code") // the host has said that this is not Code Mode
	}
	_, job, scheduled := strings.Cut(m.Session.Key, ":cron:")
	if scheduled {
		call.Job, _, _ = strings.Cut(job, ":")
	} else if slices.Contains([]string{"cron", "heartbeat", "memory"}, m.Turn.Trigger) && m.inOwnersSession() {
		call.Job = m.Turn.Trigger
	}
	switch {
	case m.Session.Spawned && from.SenderID == "":
		call.Subagent = true
	case from.SenderID == "" && call.Job != "":
		call.Trust = gate.Operator
	case from.SenderID == "" && !from.IsOwner && m.Turn.Provenance == "inter_session":
		call.Subagent = true // the turn in which a subagent reports back
	case from.Channel != "":
		call.Asker, call.Job = gate.OASISAsks, ""
	}
	for _, chat := range append([]string{m.Ctx.ChannelID}, m.Owners...) {
		if chat != "" && chat != "*" {
			id := bareID(chat)
			call.OwnChats = append(call.OwnChats, chat, id, "user:"+id, "channel:"+id)
		}
	}
	slices.Sort(call.OwnChats)
	call.OwnChats = slices.Compact(call.OwnChats)
	return call
}

// inOwnersSession tells the main session and the owner's own from a group's or a guest's.
func (m *Message) inOwnersSession() bool {
	_, peer, direct := strings.Cut(m.Session.Key, ":direct:")
	if direct {
		return slices.ContainsFunc(m.Owners, func(owner string) bool { return strings.EqualFold(bareID(owner), peer) })
	}
	return m.Session.ChatType == "" || m.Session.ChatType == "direct"
}

// conversation returns the part of a call that every event has.
func (m *Message) conversation(channel, senderID string, isOwner bool) gate.Call {
	call := gate.Call{Host: Host, Agent: m.Session.GuardedAs, Conversation: m.Session.Key, Workspace: m.Workspace, Trust: gate.Public}
	if senderID != "" {
		call.Sender = channel + ":" + senderID
	}
	if isOwner {
		call.Trust = gate.Operator
	} else if senderID != "" && m.Session.ChatType == "direct" {
		call.Trust = gate.Direct
	}
	return call
}

// sender is conversation for the message hooks, whose context does not say who the owner is.
func (m *Message) sender() gate.Call {
	channel := cmp.Or(m.Ctx.Channel, m.Ctx.ChannelID)
	return m.conversation(channel, m.Ctx.SenderID, m.Ctx.SenderID != "" && slices.ContainsFunc(m.Owners, func(owner string) bool {
		return owner == m.Ctx.SenderID || strings.HasPrefix(owner, channel+":") && bareID(owner) == bareID(channel+":"+m.Ctx.SenderID)
	}))
}

// bareID drops the channel and kind from an address such as discord:user:7.
func bareID(address string) string {
	if _, rest, ok := strings.Cut(address, ":"); ok {
		address = rest
	}
	for _, kind := range []string{"user:", "channel:", "group:"} {
		address = strings.TrimPrefix(address, kind)
	}
	return address
}
