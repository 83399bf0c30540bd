package openclaw

import (
	"bytes"
	"cmp"
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/render"
)

const (
	pluginID   = "oasis"
	cliTimeout = 3 * time.Minute
)

// CLI runs the openclaw on PATH, which alone knows how to read and change its config.
type CLI struct {
	// Waiting is told of each command as it starts, and returns what to call when it ends.
	Waiting func(command string) (done func())
}

// Present reports whether openclaw is on PATH.
func (CLI) Present() bool {
	_, err := exec.LookPath("openclaw")
	return err == nil
}

func (c CLI) run(stdin []byte, args ...string) ([]byte, error) {
	if !c.Present() {
		return nil, i18n.Msg("openclaw.absent")
	}
	defer c.Waiting(commandName(args))()
	ctx, cancel := context.WithTimeout(context.Background(), cliTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "openclaw", args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(stdin), &stderr, time.Second
	out, err := cmd.Output()
	if err == nil {
		return out, nil
	}
	var report struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal(out, &report) // only with --json
	said := cmp.Or(report.Error.Message, stderr.String(), string(out), err.Error())
	cause := render.Shorten(render.Escape(strings.Join(strings.Fields(said), " ")), 400)
	return out, i18n.Msg("openclaw.failed", "command", commandName(args), "cause", cause)
}

// commandName is as much of a command as tells a person what it is for.
func commandName(args []string) string {
	name := "openclaw " + strings.Join(args[:2], " ")
	if name == "openclaw config get" {
		name += " " + args[2]
	}
	return name
}

// query decodes the JSON that a command prints, after any lines of log.
func (c CLI) query(into any, args ...string) error {
	out, err := c.run(nil, append(args, "--json")...)
	if err != nil && bytes.Contains(out, []byte("valid but unset")) {
		return nil
	}
	if err != nil {
		return err
	}
	for more := true; more; _, out, more = bytes.Cut(out, []byte("\n")) {
		if json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(out)), into) == nil {
			return nil
		}
	}
	return i18n.Msg("openclaw.failed", "command", commandName(args), "cause", i18n.Msg("openclaw.no_json"))
}

type object = map[string]any

// patch merges changes into the config. A nil removes its key.
func (c CLI) patch(changes object) error {
	data, err := json.Marshal(changes, json.FormatNilMapAsNull(true), json.FormatNilSliceAsNull(true))
	if err != nil {
		return err
	}
	_, err = c.run(data, "config", "patch", "--stdin")
	return err
}

// Probe sends a call for each agent through the running gateway's hooks. It
// returns the home that the loaded plugin uses and the refusals that came back.
func (c CLI) Probe(agents []string) (home string, answers map[string]string, err error) {
	params, _ := json.Marshal(map[string][]string{"agents": agents}) // strings always encode
	var status struct {
		Home    string            `json:"home"`
		Answers map[string]string `json:"answers"`
	}
	err = c.query(&status, "gateway", "call", "oasis.status", "--timeout", "60000", "--params", string(params))
	return status.Home, status.Answers, err
}
