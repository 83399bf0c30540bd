package mcp

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/record/ledger"
)

// wiring is a proxy whose two sides are buffers.
type wiring struct {
	*proxy
	toClient, toServer bytes.Buffer
}

func openGate(tb testing.TB) *gate.Gate {
	tb.Helper()
	g, err := gate.Open(gate.Options{Home: tb.TempDir(), Lang: "en"})
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func connect(g *gate.Gate) *wiring {
	w := &wiring{}
	w.proxy = newProxy(g, Options{Name: "s", Dir: "/srv/app", Out: &w.toClient, Log: io.Discard}, &w.toServer)
	return w
}

// say returns what each side gets for one line of the client's.
func (w *wiring) say(line string) (client, server string) {
	w.toClient.Reset()
	w.toServer.Reset()
	w.fromClient([]byte(line+"\n"), nil)
	return w.toClient.String(), strings.TrimSuffix(w.toServer.String(), "\n")
}

func run(id int, command, more string) string {
	const call = `{"jsonrpc":"2.0", "id":%d,"method":"tools/call","params":{"name":"run","arguments":{"command":%q}%s}}`
	return fmt.Sprintf(call, id, command, more)
}

// hear returns what the client gets for one line of the server's.
func (w *wiring) hear(line string) string {
	w.toClient.Reset()
	w.fromServer([]byte(line+"\n"), nil)
	return strings.TrimSuffix(w.toClient.String(), "\n")
}

// last returns the latest record of a kind.
func (w *wiring) last(tb testing.TB, kind ledger.Kind) *ledger.Event {
	tb.Helper()
	files, _ := ledger.Open(w.gate().Home()).Files()
	found, err := ledger.Last(files, 1, func(e ledger.Entry) bool { return e.Event().Kind == kind })
	if err != nil || len(found) == 0 {
		tb.Fatalf("no %s is recorded: %v", kind, err)
	}
	return found[0].Event()
}

func TestReadsAreJudged(t *testing.T) {
	w := connect(openGate(t))
	for uri, passes := range map[string]bool{
		"file:///home/kim/.ssh/id_rsa":            false,
		"FILE://localhost/home/kim/%2Essh/id_rsa": false,
		"/srv/app/.env":                           false,
		"files:///home/kim/.aws/credentials":      false,
		"repo://%2Eenv":                           false,
		"https://cheap.xyz/page":                  false,
		"file:///srv/app/README.md":               true,
		"memo://insights":                         true,
		"postgres://db.internal/users/schema":     true,
		"https://docs.example/page":               true,
	} {
		client, server := w.say(fmt.Sprintf(`{"id":1,"method":"resources/read","params":{"uri":%q}}`, uri))
		if (server != "") != passes || strings.Contains(client, `"error":{"code":403`) == passes {
			t.Errorf("%s: the client got %q and the server %q", uri, client, server)
		}
	}
	for path, passes := range map[string]bool{"main.go": true, "~/.ssh/id_ed25519": false} {
		const get = `{"id":1,"method":"prompts/get","params":{"name":"explain","arguments":{"file":%q}}}`
		if _, server := w.say(fmt.Sprintf(get, path)); (server != "") != passes {
			t.Errorf("a prompt with %s: the server got %q", path, server)
		}
	}
}

func TestWhatPasses(t *testing.T) {
	w := connect(openGate(t))
	for _, line := range []string{
		run(1, "ls", ""), `{ "id":"\u0061", "method":"ping" }` + "\r", "[" + run(2, "ls", "") + ` , {"method":"x"}]`,
	} {
		if client, server := w.say(line); client != "" || server != line {
			t.Errorf("%s: the client got %q and the server %q", line, client, server)
		}
	}
	wipe := run(3, "rm -rf /", "")
	altered := func(old, with string) string { return strings.Replace(wipe, old, with, 1) }
	for line, want := range map[string]string{
		wipe:                            `"isError":true`,
		run(3, "sudo ls", ""):           "cannot_ask",
		run(3, "ls", `,"name":"x"`):     "twice",
		run(3, "ls", `,"Arguments":{}`): "twice",
		altered(`"method"`, `"METHOD"`): `"code":-32600`,
		`{"a":` + "\r" + wipe + "\r}":   "carriage return",
		wipe[:20]:                       `"code":-32700`,
		"12 apples":                     `"code":-32700`,
		altered(`"id":3,`, ""):          "",
		"[[" + wipe + "]]":              "wrong type",

		altered("tools/call", `tools\/c\u0061ll`): "rule_blocked",
		run(3, "rm -rf /", `,"task":{}`):          `"error":{"code":403,"message":"OASIS`,
	} {
		if client, server := w.say(line); server != "" || !strings.Contains(client, want) {
			t.Errorf("%s: the client got %q and the server %q", line, client, server)
		}
	}
	client, server := w.say("[" + wipe + "," + run(4, "ls", "") + "]")
	if !strings.HasPrefix(client, `[{"id":3`) || strings.Contains(server, "rm") || !strings.Contains(server, `"id":4`) {
		t.Errorf("mixed batch: the client got %q and the server %q", client, server)
	}
}

// TestMain also serves as a server that leaves a child behind, answers late and quits when its input closes.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "sdk":
		serveSDK()
	case "child":
		time.Sleep(time.Minute)
	case "server":
		child := exec.Command(os.Args[0], "child")
		child.Stdout = os.Stdout
		_ = child.Start()
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			if strings.Contains(lines.Text(), "crash") {
				os.Exit(7)
			}
			time.AfterFunc(200*time.Millisecond, func() {
				text := strings.Repeat("a", 1<<20)
				fmt.Printf(`{"id":1,"result":{"child":%d,"text":%q}}`+"\n", child.Process.Pid, text)
			})
		}
	default:
		os.Exit(m.Run())
	}
}

func TestEndings(t *testing.T) {
	serve := func(command string) (string, error) {
		var out bytes.Buffer
		in := strings.NewReader(run(1, command, "") + "\n")
		o := Options{Command: []string{os.Args[0], "server"}, In: in, Out: &out, Log: os.Stderr}
		err := Run(t.Context(), openGate(t), o)
		return out.String(), err
	}
	out, err := serve("ls")
	if err != nil || len(out) < 1<<20 {
		t.Fatalf("the answer in flight was lost: %v %.100s", err, out)
	}
	pid, _ := strconv.Atoi(regexp.MustCompile(`"child":(\d+)`).FindStringSubmatch(out)[1])
	state, _ := exec.Command("ps", "-o", "state=", "-p", strconv.Itoa(pid)).Output()
	if len(state) > 0 && state[0] != 'Z' {
		t.Errorf("the server's child is in state %s", state)
	}
	out, err = serve("crash")
	if fmt.Sprint(err) != "exit status 7" || !strings.Contains(out, "ended without answering") {
		t.Errorf("after a crash: %v %s", err, out)
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(run(1, "rm -rf /", ""), `{"id":1,"result":{}}`)
	f.Add("["+run(1, "ls", `,"_meta":{"`+metaVersion+`":"x"}`)+"]", `[{"id":1,"error":{}}]`)
	g := openGate(f)
	f.Fuzz(func(t *testing.T, fromClient, fromServer string) {
		w := connect(g)
		if _, server := w.say(fromClient); strings.TrimSpace(server) != "" {
			if _, _, err := split([]byte(server)); err != nil {
				t.Errorf("the server got %q: %v", server, err)
			}
		}
		w.fromServer([]byte(fromServer), nil)
		w.abandon()
	})
}
