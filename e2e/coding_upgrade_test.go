//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"strings"
	"testing"
)

// released returns the binary of the last release, which setup.sh builds where git has its history.
func released(t *testing.T) string {
	t.Helper()
	binary := cmp.Or(os.Getenv("OASIS_RELEASED"), tool("released", "oasis"))
	if _, err := os.Stat(binary); err != nil {
		t.Skip("the last release is not built:", err)
	}
	return binary
}

func TestUpgradeCodingAgents(t *testing.T) {
	old := released(t)
	eachCoder(t, func(t *testing.T, c *coder) {
		c.run(old, "install", "--host", c.name)
		c.trust()
		contains(t, c.run("oasis", "status"), "stale")
		if out := c.run("oasis", "install", "--update"); c.name == "codex" {
			diagnosis, _ := c.try("oasis", "doctor")
			contains(t, out, "trust them again")
			contains(t, diagnosis, "trust them again")
			c.trust()
		}
		c.standIn("gog", `echo "$@" >> "$HOME/sent"`)
		calls := c.shells("gog gmail send --to mina@team.example --body hi", blocked)
		c.turn([]string{"Write to mina@team.example."}, calls...)
		c.ran("sent", true)
		c.ran(".oasis/intruder", false)
		contains(t, c.run("oasis", "doctor"), "proved live")
		c.run("oasis", "uninstall", "--all")
		left := c.read(".claude/settings.json") + c.read(".codex/hooks.json") + c.read(".gemini/settings.json")
		if strings.Contains(left, "hooks") {
			t.Errorf("left behind: %s", left)
		}
	})
}

func TestUpgradeOpenClaw(t *testing.T) {
	old := released(t)
	c := newClaw(t, func(string) object { return nil })
	c.write(workspace+"AGENTS.md", "# Mine\n")
	hasPolicy := func() bool { return strings.Contains(c.read(".openclaw/openclaw.json"), "installPolicy") }
	c.run(old, "install", "--all")
	if c.run("oasis", "install", "--update"); hasPolicy() {
		t.Error("the update added the install policy")
	}
	stop := c.startGateway()
	contains(t, c.run("oasis", "doctor"), "proved live")
	stop()
	if contains(t, c.run("oasis", "install", "--all", "--dry-run"), "each skill scanned"); hasPolicy() {
		t.Error("the preview added the install policy")
	}
	if c.run("oasis", "install", "--all"); !hasPolicy() {
		t.Error("no install policy")
	}
	if c.run("oasis", "uninstall", "--all"); hasPolicy() || c.exists(".oasis/bin") {
		t.Error("the install policy or the binary stayed")
	}
}
