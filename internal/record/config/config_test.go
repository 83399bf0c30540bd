package config

import (
	"os"
	"strings"
	"testing"

	"github.com/oasis-rules/oasis/i18n"
)

func homeWith(t *testing.T, content string) string {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(File(home), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestSetKeepsTheRest(t *testing.T) {
	for before, after := range map[string]string{
		"# mine\n[agents.'a.b']\nprofile = \"standard\" # why\n": "# mine\n[agents.'a.b']\nprofile = 'quiet' # why\n",
		"agents = { 'a.b' = { profile = 'standard' } }\n":        "agents = { 'a.b' = { profile = 'quiet' } }\n",
		"lang = 'ko' # mine":                            "lang = 'ko' # mine\n\n[agents.'a.b']\nprofile = 'quiet'\n",
		"[agents.'a.b'] # mine\r\n\r\n[senders]\r\n":    "[agents.'a.b'] # mine\r\nprofile = 'quiet'\r\n\r\n[senders]\r\n",
		"agents = { other = { profile = 'standard' } }": "", // cannot be extended in place
	} {
		home := homeWith(t, before)
		err := Set(home, "quiet", "agents", "a.b", "profile")
		if got, _ := os.ReadFile(File(home)); after != "" && string(got) != after || after == "" && (err == nil || string(got) != before) {
			t.Errorf("%q became %q: %v", before, got, err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, line := range []string{"profil = 'quiet'", "lang = 'fr'", "version = 2", "plan_lifetime = 'soon'", "senders.a = 'king'", "agents.a.tools.exec = 'maybe'"} {
		if _, err := Load(homeWith(t, "\uFEFF# one\r\n"+line)); err == nil || !strings.Contains(i18n.Korean.Error(err), "config.toml:2: ") {
			t.Errorf("%s: %v", line, err)
		}
	}
}
