//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/oasis-rules/oasis/gate"
)

// checkToolTable fails for each tool that a request to the model, or a bundled plugin, offers and the table lacks.
func checkToolTable(t *testing.T, request string) {
	t.Helper()
	var body struct {
		Tools []struct{ Function struct{ Name string } }
	}
	must(t, json.Unmarshal([]byte(request), &body))
	var direct, deferred, bundled []string
	for _, offered := range body.Tools {
		direct = append(direct, offered.Function.Name)
	}
	_, directory, _ := strings.Cut(request, "Available deferred-schema tools:")
	directory, _, _ = strings.Cut(directory, `\n\n`)
	for _, line := range regexp.MustCompile(`\\n- ([\w-]+)`).FindAllStringSubmatch(directory, -1) {
		deferred = append(deferred, line[1])
	}
	manifests, err := filepath.Glob(tool("openclaw/node_modules/openclaw/dist/extensions/*/openclaw.plugin.json"))
	must(t, err)
	for _, path := range manifests {
		var manifest struct{ Contracts struct{ Tools []string } }
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, json.Unmarshal(data, &manifest))
		bundled = append(bundled, manifest.Contracts.Tools...)
	}
	g, err := gate.Open(gate.Options{Home: t.TempDir()})
	must(t, err)
	for source, names := range map[string][]string{"direct": direct, "deferred": deferred, "bundled": bundled} {
		if len(names) < 10 {
			t.Errorf("only %d %s tools were found: has the host's format changed?", len(names), source)
		}
		for _, name := range names {
			if !g.Rules().Tool(name).Known {
				t.Errorf("the %s tool %s is not in the table", source, name)
			}
		}
	}
}
