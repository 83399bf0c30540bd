package coding

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"github.com/oasis-rules/oasis/i18n"
)

// trustConfig is where Codex keeps which hooks the owner has trusted, by file, event and position.
type trustConfig struct {
	Features struct{ Hooks *bool }
	Hooks    struct {
		State map[string]trust
	}
}

type trust struct {
	Enabled *bool
	Hash    string `toml:"trusted_hash"`
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

// untrusted says why the host would skip one of our hooks until the owner acts, or returns nil.
func (s *Settings) untrusted(path string) error {
	if !s.host.TrustsByPosition {
		return nil
	}
	var config trustConfig
	name := filepath.Join(s.host.UserFolder(), "config.toml")
	data, _ := os.ReadFile(name) // without it nothing is trusted
	_ = toml.Unmarshal(data, &config)
	if isOff(config.Features.Hooks) {
		return i18n.Msg("doctor.switched_off", "file", name)
	}
	target, _ := filepath.EvalSymlinks(path) // the host may know a linked file by either name
	entries, _ := s.host.entries(Hook{})     // only for their events and matchers
	for _, e := range entries {
		at, ok := s.only(&e)
		if !ok {
			continue
		}
		key := fmt.Sprintf(":%s:%d:%d", snakeCase(e.event), at.group, at.index)
		given, hash := cmp.Or(config.Hooks.State[path+key], config.Hooks.State[target+key]), trustHash(e.event, at)
		if given.Hash == "" || isOff(given.Enabled) {
			return i18n.Msg("install.trust_codex")
		}
		// A hash of another length is not of the kind that can be checked here.
		if len(given.Hash) == len(hash) && given.Hash != hash {
			return i18n.Msg("install.trust_again")
		}
	}
	return nil
}

// trustHash returns the hash by which Codex notices that a hook has changed.
func trustHash(event string, at place) string {
	timeout, _ := strconv.Atoi(text(at.handler.Find("/timeout")))
	handler := map[string]any{
		"type":    "command",
		"command": text(at.handler.Find("/command")),
		"timeout": cmp.Or(timeout, 600),
		"async":   false,
	}
	identity := map[string]any{"event_name": snakeCase(event), "hooks": []any{handler}}
	if at.matcher != "" {
		identity["matcher"] = at.matcher
	}
	data, _ := json.Marshal(identity, json.Deterministic(true)) // plain values always encode
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

func snakeCase(name string) string {
	var words strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			words.WriteByte('_')
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return words.String()
}
