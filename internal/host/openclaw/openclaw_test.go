package openclaw

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

func decode(t *testing.T, text string) *Message {
	t.Helper()
	var m Message
	if err := wire.Decode([]byte(text), &m); err != nil {
		t.Fatal(err)
	}
	return &m
}

func TestSenderComesFromTheContext(t *testing.T) {
	const guest = `"ctx":{"requester":{"channel":"telegram","senderId":"2"}}`
	for message, want := range map[string]string{
		`"ctx":{"requester":{"channel":"telegram","senderId":"1","senderIsOwner":true}}`: "operator oasis false",
		`"ctx":{"requester":{"senderIsOwner":true}}`:                                     "operator nobody false",
		guest + `,"session":{"chatType":"direct"}`:                                       "direct oasis false",
		guest + `,"session":{"chatType":"group"},"turn":{"trigger":"cron"}`:              "public oasis false",
		`"session":{"key":"agent:main:cron:j:run:1"}`:                                    "operator nobody false",
		`"session":{"key":"agent:main:main"},"turn":{"trigger":"heartbeat"}`:             "operator nobody false",
		`"session":{"key":"agent:main:telegram:direct:2"},"turn":{"trigger":"memory"}`:   "public nobody false",
		`"session":{"key":"agent:main:hook:1"}`:                                          "public nobody false",
		`"ctx":{"requester":{"channel":"telegram"}},"session":{"spawned":true}`:          "public nobody true",
	} {
		call := decode(t, `{"event":{"params":{"senderIsOwner":true}},`+message+"}").call()
		if got := fmt.Sprint(call.Trust, " ", call.Asker, " ", call.Subagent); got != want {
			t.Errorf("%s: %s, want %s", message, got, want)
		}
	}
}

func TestPlainReplyNeverGuesses(t *testing.T) {
	const pending = `{"id":"p","createdAtMs":5500,
		"request":{"pluginId":"oasis","turnSourceChannel":"telegram","turnSourceTo":"telegram:-9"}}`
	const base = `{"owners":["telegram:1"],"receivedAt":9000,"event":{"content":"승인","timestamp":6000,"isGroup":false},
		"ctx":{"channelId":"telegram","accountId":"default","senderId":"1","conversationId":"1"},
		"approvals":[` + pending + `]}`
	inGroup := []string{`"isGroup":false`, `"isGroup":true`, `"conversationId":"1"`, `"conversationId":"-9"`}
	for name, c := range map[string]struct {
		changes []string
		want    string
	}{
		"a group's request in the DM": {nil, "allow-once"},
		"decline":                     {[]string{"승인", "No"}, "deny"},
		"more words":                  {[]string{"승인", "승인 안 함"}, ""},
		"guest":                       {[]string{`"senderId":"1"`, `"senderId":"2"`}, ""},
		"owner of another channel":    {[]string{"telegram:1", "discord:1"}, ""},
		"another bot":                 {[]string{"default", "second"}, ""},
		"written earlier":             {[]string{"6000", "4000"}, ""},
		"group that was not shown":    {inGroup, ""},
		"group that was shown":        {append([]string{`{"owners"`, `{"shownIn":"channel","owners"`}, inGroup...), "allow-once"},
		"another plugin's":            {[]string{`"oasis"`, `"other"`}, ""},
		"several":                     {[]string{pending, pending + "," + pending}, "told"},
	} {
		answer, got := decode(t, strings.NewReplacer(c.changes...).Replace(base)).reply(i18n.English), ""
		if answer.Resolve != nil {
			got = answer.Resolve.Decision
		} else if answer.Text != "" {
			got = "told"
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestChatCommand(t *testing.T) {
	k := newTalk(t, "en")
	k.slash("profile standard")
	from := func(sender object) object { return object{"ctx": object{"requester": sender}} }
	for _, step := range []struct {
		sender  object
		command string
		caller  object
		want    string
	}{
		{fromGuest, "trust 2", fromGuest, "sender_untrusted"},
		{fromOwner, "trust 2", fromGuest, "ask"},
		{fromOwner, "deny exec", fromOwner, "tool_denied"},
		{fromOwner, "allow deadbeef", fromOwner, "tool_denied"},
		{fromOwner, "allow exec", fromOwner, "allow"},
		{fromOwner, "default exec", fromOwner, "ask"},
		{fromOwner, "profile nonsense", fromOwner, "ask"},
		{fromOwner, "profile dev_strict", fromOwner, "shell_denied"},
	} {
		said := k.slash(step.command, from(step.sender))
		call := object{"toolName": "exec", "params": object{"command": "ls"}}
		if got := outcomeOf(k.send("before_tool_call", call, from(step.caller))); !strings.Contains(got, step.want) {
			t.Errorf("after /oasis %s (%s): %s, want %s", step.command, said, got, step.want)
		}
	}
}

func FuzzMessage(f *testing.F) {
	for _, hook := range []string{
		"before_tool_call", "after_tool_call", "resolution", "before_dispatch", "message_received",
		"tool_result", "before_agent_run", "sending",
	} {
		f.Add(`{"hook":"` + hook + `","event":{"toolName":"exec","params":{"command":"sudo ls"},"content":"ok",
			"prompt":"ok","written":[{"content":"ok"}],"media":[{"url":"a"}],"directives":["MEDIA:a b"],
			"ticket":"{\"entry\":{}}"},"owners":["c:1"],
			"ctx":{"senderId":"1","requester":{"channel":"c","senderIsOwner":true}},
			"session":{"key":"k","guardedAs":"main"},"approvals":[{}]}`)
	}
	g, err := gate.Open(gate.Options{Home: f.TempDir()})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var m Message
		if wire.Decode([]byte(input), &m) != nil {
			return
		}
		answer, _ := Handle(g, &m, stubApp)
		if q := answer.RequireApproval; q != nil && len([]rune(q.Description)) > maxDescription {
			t.Errorf("too long: %s", q.Description)
		}
	})
}
