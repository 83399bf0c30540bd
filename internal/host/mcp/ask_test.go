package mcp

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/record/ledger"
)

var token = regexp.MustCompile(ownPrefix + `\w+`)

const (
	hello  = `{"id":0,"method":"initialize","params":{"capabilities":{"elicitation":{}}}}`
	yes    = `{"action":"accept","content":{"approve":true}}`
	modern = `,"_meta":{"` + metaVersion + `":"2026-07-28","` + metaCapabilities + `":{"elicitation":{"form":{}}}}`
)

func TestOnlyAnExplicitAnswerCounts(t *testing.T) {
	w := connect(openGate(t))
	w.say(hello)
	call := run(1, "sudo ls", "")
	for reply, want := range map[string]gate.Answer{
		`"result":` + yes: gate.Approved,
		`"result":{"action":"accept","content":{"approve":false}}`: gate.Declined,
		`"result":{"action":"decline"}`:                            gate.Declined,
		`"result":{"action":"accept"}`:                             gate.Unanswered,
		`"result":{"action":"accept","content":{}}`:                gate.Unanswered,
		`"result":{"action":"cancel","content":{"approve":true}}`:  gate.Unanswered,
		`"error":{"code":-32601,"message":"no"}`:                   gate.Undelivered,
	} {
		asked, _ := w.say(call)
		answer := fmt.Sprintf(`{"id":%q,%s}`, token.FindString(asked), reply)
		client, server := w.say(answer)
		ran, declined := server == call, strings.Contains(client, "declined")
		if ran != (want == gate.Approved) || declined != (want == gate.Declined) {
			t.Errorf("%s: the client got %q and the server %q", reply, client, server)
		}
		if got := w.last(t, ledger.KindAnswer).What; got != string(want) {
			t.Errorf("%s is recorded as %s", reply, got)
		}
		if _, again := w.say(answer); again != "" || !strings.Contains(asked, `"required":["approve"]`) {
			t.Errorf("%s: asked %q, and a repeat gave the server %q", reply, asked, again)
		}
	}
}

func TestCancelledCallIgnoresALateYes(t *testing.T) {
	w := connect(openGate(t))
	w.say(hello)
	asked, _ := w.say(run(1, "sudo ls", ""))
	w.say(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	if _, server := w.say(fmt.Sprintf(`{"id":%q,"result":%s}`, token.FindString(asked), yes)); server != "" {
		t.Errorf("the server got %q", server)
	}
}

func TestAskingByResult(t *testing.T) {
	w := connect(openGate(t))
	approval := func() string {
		asked, _ := w.say(run(1, "sudo ls", modern+`,"requestState":"upstream"`))
		return modern + `,"inputResponses":{"oasis":` + yes + `},"requestState":"` + token.FindString(asked) + `"`
	}
	if _, server := w.say(run(2, "sudo id", approval())); server != "" {
		t.Error("an approval served another call")
	}
	approved := approval()
	_, server := w.say(run(2, "sudo ls", approved))
	if !strings.Contains(server, `"requestState":"upstream"`) || strings.Contains(server, "oasis") {
		t.Errorf("the server got %q", server)
	}
	client, server := w.say(run(3, "sudo ls", approved))
	if server != "" || !strings.Contains(client, "input_required") {
		t.Error("an approval served twice")
	}
	w.hear(`{"id":2,"result":{"resultType":"input_required","requestState":"more"}}`)
	if _, server := w.say(run(4, "sudo ls", modern+`,"requestState":"more"`)); server == "" {
		t.Error("the server's own question made OASIS ask again")
	}
}

func TestStaleStateStaysFromTheServer(t *testing.T) {
	w := connect(openGate(t))
	stale := modern + `,"inputResponses":{"oasis":` + yes + `},"requestState":"oasis-GONE"`
	if _, server := w.say(run(1, "ls", stale)); server == "" || strings.Contains(server, "oasis") {
		t.Errorf("for a free call the server got %q", server)
	}
	asked, _ := w.say(run(2, "sudo ls", stale))
	fresh := strings.Replace(stale, "oasis-GONE", token.FindString(asked), 1)
	if _, server := w.say(run(3, "sudo ls", fresh)); server == "" || strings.Contains(server, "oasis") {
		t.Errorf("after a second question the server got %q", server)
	}
}

func TestServerMayUseNamesLikeOurs(t *testing.T) {
	w := connect(openGate(t))
	w.hear(`{"id":"oasis-1","method":"roots/list"}`)
	w.say(run(1, "ls", modern))
	w.hear(`{"id":1,"result":{"resultType":"input_required","requestState":"oasis-2"}}`)
	for _, line := range []string{`{"id":"oasis-1","result":{}}`, run(2, "ls", modern+`,"requestState":"oasis-2"`)} {
		if _, server := w.say(line); server != line {
			t.Errorf("%s reached the server as %q", line, server)
		}
	}
}
