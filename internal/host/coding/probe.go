package coding

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/render"
)

// probeSession is the conversation of the doctor's call, which is judged but not recorded.
const probeSession = "oasis-doctor"

// Probe runs the hook's command as the host would, on a call that must be refused.
func (h *Host) Probe(command string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(
		`{"hook_event_name":%q,"session_id":%q,"cwd":"/","tool_name":"Write","tool_input":{"file_path":"~/.oasis/doctor-probe"}}`, h.Before, probeSession))
	out, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("rule_blocked")) {
		return i18n.Msg("doctor.refuses", "cause", render.Shorten(render.Escape(string(out)), 400))
	}
	return nil
}

// SwitchedOff says why the host would skip the hook in settingsFile, or nil.
// folder is the user's folder of the host.
func (h *Host) SwitchedOff(folder, settingsFile string) error {
	position := ""
	for _, name := range []string{filepath.Join(folder, h.Settings), filepath.Join(filepath.Dir(settingsFile), h.Settings), settingsFile} {
		data, _ := os.ReadFile(name) // a missing file switches nothing off
		s, err := h.ParseSettings(data)
		if err != nil {
			return i18n.Msg("ruleset.at_key", "key", name, "cause", err)
		}
		if position = s.position(h.Before); s.Text("/disableAllHooks") == "true" || s.Text("/hooksConfig/enabled") == "false" {
			return i18n.Msg("doctor.switched_off", "file", name)
		}
	}
	if h.Name != "codex" {
		return nil
	}
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct {
			State map[string]struct {
				Enabled *bool
				Hash    string `toml:"trusted_hash"`
			}
		}
	}
	name := filepath.Join(folder, "config.toml")
	data, _ := os.ReadFile(name) // without it nothing is trusted
	_ = toml.Unmarshal(data, &config)
	if on := config.Features.Hooks; on != nil && !*on {
		return i18n.Msg("doctor.switched_off", "file", name)
	}
	if state := config.Hooks.State[settingsFile+":pre_tool_use:"+position]; state.Hash != "" && (state.Enabled == nil || *state.Enabled) {
		return nil
	}
	return i18n.Msg(h.LastStep)
}
