package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestCompiledFilesMatchTheirSource(t *testing.T) {
	files, err := compile(os.DirFS("../.."))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile("../../" + name); !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate ./...", name)
		}
	}
}

// layers lists the packages from the bottom up. Each may import only from earlier layers.
var layers = []string{
	"internal/effect internal/fold internal/tomlfile templates", "i18n", "rules internal/store internal/wire",
	"internal/trace internal/signer internal/compile", "internal/inline internal/makefile internal/signer/backend", "internal/programs", "internal/shell", "internal/tools", "score",
	"internal/policy internal/approvals", "render internal/plan internal/config", "internal/ledger internal/conversation internal/lint", "gate",
	"internal/hosts/coding internal/hosts/openclaw internal/mcp internal/audit", "install internal/demo", "cmd/oasis cmd/oasis-signer bench bench/empty bench/peak",
}

func TestImportsGoOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(path string) int {
		return slices.IndexFunc(layers, func(names string) bool {
			return slices.Contains(strings.Fields(names), strings.TrimPrefix(path, module))
		})
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, dep := range paths[1:] {
			slow := strings.Contains(dep, "aws-sdk") || strings.Contains(dep, "hashicorp") || strings.Contains(dep, "modelcontextprotocol") || dep == "net/http"
			if strings.HasPrefix(dep, module) && layer(dep) >= layer(paths[0]) || dep == "mvdan.cc/sh/v3/interp" || slow && paths[0] == module+"cmd/oasis" {
				t.Errorf("%s depends on %s", paths[0], dep)
			}
		}
	}
}
