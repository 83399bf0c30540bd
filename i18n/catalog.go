package i18n

import (
	"embed"
	"io/fs"
	"sync"

	"github.com/oasis-rules/oasis/internal/tomlfile"
)

//go:embed catalog/*.toml
var embedded embed.FS

// Entry is a catalog message and the file that defines it.
type Entry struct {
	Text
	File string
}

// Catalog maps "section.name" keys to messages.
type Catalog map[string]Entry

// Builtin returns the catalog inside the binary. Callers must not change it.
func Builtin() Catalog { return builtin() }

var builtin = sync.OnceValue(func() Catalog {
	catalog, err := ReadCatalog(embedded)
	if err != nil {
		panic(err) // embedded at build time and read by every test
	}
	return catalog
})

// ReadCatalog reads catalog/*.toml from files.
func ReadCatalog(files fs.FS) (Catalog, error) {
	names, err := fs.Glob(files, "catalog/*.toml")
	if err != nil {
		return nil, err
	}
	catalog := Catalog{}
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		var sections map[string]map[string]Text
		if err := tomlfile.Decode("i18n/"+name, data, &sections); err != nil {
			return nil, err
		}
		for section, messages := range sections {
			for key, text := range messages {
				catalog[section+"."+key] = Entry{text, "i18n/" + name}
			}
		}
	}
	return catalog, nil
}
