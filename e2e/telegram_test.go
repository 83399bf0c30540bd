//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The people and the group of the mock chat.
const (
	owner = 1001
	guest = 2002
	group = -100500
)

// telegram is as much of the Bot API as OpenClaw uses.
type telegram struct {
	sync.Mutex
	updates []object
	sent    []object
}

func (t *telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body object
	_ = json.NewDecoder(r.Body).Decode(&body)
	method := r.PathValue("method")
	if method == "getUpdates" {
		time.Sleep(200 * time.Millisecond)
	}
	t.Lock()
	defer t.Unlock()
	var result any = true
	switch method {
	case "getMe":
		result = object{"id": 123456, "is_bot": true, "first_name": "Bot", "username": "e2e_bot", "can_read_all_group_messages": true}
	case "getWebhookInfo":
		result = object{"url": ""}
	case "getUpdates":
		offset, _ := body["offset"].(float64)
		result = append([]object{}, t.updates[min(max(int(offset)-1, 0), len(t.updates)):]...)
	case "sendMessage", "editMessageText":
		if method == "sendMessage" {
			t.sent = append(t.sent, body)
		}
		result = object{"message_id": 1e6 + len(t.sent), "date": time.Now().Unix(), "text": body["text"], "chat": object{"id": body["chat_id"], "type": "private"}}
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, toJSON(object{"ok": true, "result": result}))
}

// say delivers a message, and returns the position from which to look for answers.
func (t *telegram) say(chat, sender int, text string) (since int) {
	t.Lock()
	defer t.Unlock()
	where, id := object{"id": chat, "type": "private"}, len(t.updates)+1
	if chat == group {
		where = object{"id": chat, "type": "supergroup", "title": "Room"}
	}
	t.updates = append(t.updates, object{"update_id": id, "message": object{
		"message_id": id, "date": time.Now().Unix(), "chat": where, "text": text, "from": object{"id": sender, "is_bot": false, "first_name": "Someone"},
	}})
	return len(t.sent)
}

// find returns the bot's messages in a chat that hold a text.
func (t *telegram) find(since, chat int, text string) (found []string) {
	t.Lock()
	defer t.Unlock()
	for _, message := range slices.Clone(t.sent[since:]) {
		if body := fmt.Sprint(message["text"]); strings.Trim(toJSON(message["chat_id"]), `"`) == fmt.Sprint(chat) && strings.Contains(body, text) {
			found = append(found, body)
		}
	}
	return found
}

func (t *telegram) expect(tb testing.TB, since, chat int, text string) (message string) {
	tb.Helper()
	defer func() {
		if message == "" {
			t.Lock()
			defer t.Unlock()
			tb.Log("the bot sent:", toJSON(t.sent[since:]))
		}
	}()
	eventually(tb, fmt.Sprintf("%q in chat %d", text, chat), func() bool { return t.find(since, chat, text) != nil })
	return t.find(since, chat, text)[0]
}
