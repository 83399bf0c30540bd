//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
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
	method := r.PathValue("method")
	if method == "sendDocument" {
		body = uploaded(r)
	} else {
		_ = json.NewDecoder(r.Body).Decode(&body)
	}
	if method == "getUpdates" {
		time.Sleep(200 * time.Millisecond)
	}
	t.Lock()
	defer t.Unlock()
	var result any = true
	switch method {
	case "getMe":
		result = object{
			"id": 123456, "is_bot": true, "first_name": "Bot", "username": "e2e_bot", "can_read_all_group_messages": true,
		}
	case "getWebhookInfo":
		result = object{"url": ""}
	case "getUpdates":
		offset, _ := body["offset"].(float64)
		result = append([]object{}, t.updates[min(max(int(offset)-1, 0), len(t.updates)):]...)
	case "sendMessage", "sendDocument", "editMessageText":
		if method != "editMessageText" {
			t.sent = append(t.sent, body)
		}
		result = object{
			"message_id": 1e6 + len(t.sent), "date": time.Now().Unix(), "text": body["text"],
			"chat": object{"id": body["chat_id"], "type": "private"},
		}
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, toJSON(object{"ok": true, "result": result}))
}

// uploaded returns a sent file as a message whose text is the whole form, with the file's content.
func uploaded(r *http.Request) object {
	form, _ := io.ReadAll(r.Body)
	chat := regexp.MustCompile(`name="chat_id"\s+(\S+)`).FindSubmatch(form)
	return object{"chat_id": string(chat[1]), "text": string(form)}
}

// say delivers a message, and returns the position from which to look for answers.
func (t *telegram) say(chat, sender int, text string) (since int) {
	return t.deliver(chat, sender, object{"text": text})
}

func (t *telegram) deliver(chat, sender int, message object) (since int) {
	t.Lock()
	defer t.Unlock()
	where, id := object{"id": chat, "type": "private"}, len(t.updates)+1
	if chat == group {
		where = object{"id": chat, "type": "supergroup", "title": "Room"}
	}
	maps.Copy(message, object{
		"message_id": id, "date": time.Now().Unix(), "chat": where,
		"from": object{"id": sender, "is_bot": false, "first_name": "Someone"},
	})
	t.updates = append(t.updates, object{"update_id": id, "message": message})
	return len(t.sent)
}

// position returns where the bot's next message will stand.
func (t *telegram) position() int {
	t.Lock()
	defer t.Unlock()
	return len(t.sent)
}

// find returns the bot's messages in a chat that hold a text.
func (t *telegram) find(since, chat int, text string) (found []string) {
	t.Lock()
	defer t.Unlock()
	for _, message := range slices.Clone(t.sent[since:]) {
		body, to := fmt.Sprint(message["text"]), strings.Trim(toJSON(message["chat_id"]), `"`)
		if to == fmt.Sprint(chat) && strings.Contains(body, text) {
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
