package lint

import (
	"bytes"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/rules"
)

func isCheckout(source fs.FS) bool {
	data, _ := fs.ReadFile(source, "go.mod") // without it, this is not one
	return bytes.HasPrefix(data, []byte("module github.com/oasis-rules/oasis\n"))
}

// checkout loads the built-in rules and messages from source, and checks that
// the code and the catalogs name the same keys.
func (l *linter) checkout(source fs.FS) (*rules.Set, i18n.Catalog, error) {
	set, err := rules.ReadSource(source)
	if err != nil {
		return nil, nil, err
	}
	catalog, err := i18n.ReadSource(source)
	if err != nil {
		return nil, nil, err
	}
	if set.Hash() != rules.Builtin().Hash() || !slices.Equal(catalog, i18n.Builtin()) {
		l.fail("", "", "lint.not_compiled")
	}
	sections, used := map[string]bool{}, map[string]bool{}
	for _, entry := range catalog {
		section, _, _ := strings.Cut(entry.Key, ".")
		sections[section] = true
	}
	literal := regexp.MustCompile(`(filepath\.Join\(.*?|Msg\(|\b[tT][( ]|say\()?"(([a-z]+)\.[a-z_]+)"`)
	err = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, ".tmpl"), strings.HasSuffix(name, "_test.go"):
			return nil
		}
		data, err := fs.ReadFile(source, name)
		if bytes.HasPrefix(data, []byte("// Code generated")) {
			return err
		}
		for _, match := range literal.FindAllStringSubmatch(string(data), -1) {
			before, key, section := match[1], match[2], match[3]
			mayBeKey := before != "" || sections[section]
			isKey := mayBeKey && !strings.HasPrefix(before, "filepath")
			if isKey && catalog.Find(key) == nil && !used[key] {
				l.fail(name, key, "lint.missing_key")
			}
			used[key] = true
		}
		return err
	})
	for _, entry := range catalog {
		if !used[entry.Key] {
			l.fail(entry.File, entry.Key, "lint.unused_key")
		}
	}
	return set, catalog, err
}
