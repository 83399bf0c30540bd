package gate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// parsePackage returns a folder's Go files, less its tests.
func parsePackage(t *testing.T, dir string) (files []*ast.File) {
	t.Helper()
	names, _ := filepath.Glob(dir + "/*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, "_test.go") {
			files = append(files, file)
		}
	}
	return files
}

func TestTheAPIShowsNoInternalType(t *testing.T) {
	for _, file := range parsePackage(t, ".") {
		internal := map[string]bool{}
		for _, spec := range file.Imports {
			name := strings.Trim(spec.Path.Value, `"`)
			internal[path.Base(name)] = strings.Contains(name, "/internal/")
		}
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			if name, ok := node.(*ast.SelectorExpr); ok && internal[fmt.Sprint(name.X)] {
				t.Errorf("the API shows %s.%s", name.X, name.Sel)
			}
			_, isBody := node.(*ast.BlockStmt)
			return !isBody
		})
	}
}

func TestTheAPIHasEveryCode(t *testing.T) {
	codes := func(dir string) (all []string) {
		for _, file := range parsePackage(t, dir) {
			for node := range ast.Preorder(file) {
				spec, ok := node.(*ast.ValueSpec)
				if ok && slices.Contains([]string{"Reason", "Verdict", "Trust", "Asker"}, fmt.Sprint(spec.Type)) && spec.Values != nil {
					all = append(all, fmt.Sprint(spec.Type, types.ExprString(spec.Values[0])))
				}
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	if public, shared := codes("."), codes("../internal/verdict"); len(public) == 0 || !slices.Equal(public, shared) {
		t.Errorf("gate has %v\nverdict has %v", public, shared)
	}
}
