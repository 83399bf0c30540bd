package i18n

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/tomlfile"
)

// Entry is a catalog message, its "section.name" key and the file that defines it.
type Entry struct {
	Key string
	Text
	File string
}

// Catalog is messages sorted by key.
type Catalog []Entry

// Builtin returns the catalog inside the binary. Callers must not change it.
func Builtin() Catalog { return compiled }

// Find returns the message for a key, or nil.
func (c Catalog) Find(key string) *Entry {
	byKey := func(e Entry, key string) int { return strings.Compare(e.Key, key) }
	if i, found := slices.BinarySearchFunc(c, key, byKey); found {
		return &c[i]
	}
	return nil
}

// ReadSource reads the catalog from a checkout of OASIS. Those files are its
// only source: go generate compiles them into the binary.
func ReadSource(checkout fs.FS) (catalog Catalog, err error) {
	names, _ := fs.Glob(checkout, "i18n/catalog/*.toml") // the pattern is valid
	for _, name := range names {
		data, err := fs.ReadFile(checkout, name)
		if err != nil {
			return nil, err
		}
		var sections map[string]map[string]Text
		if err := tomlfile.Decode(name, data, &sections); err != nil {
			return nil, err
		}
		for section, messages := range sections {
			for key, text := range messages {
				catalog = append(catalog, Entry{section + "." + key, text, name})
			}
		}
	}
	slices.SortFunc(catalog, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return catalog, nil
}
