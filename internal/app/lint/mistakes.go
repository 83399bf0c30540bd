package lint

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
)

// mistakes looks for what loads without an error and then does nothing: a
// misspelt tag or list, or a rule file with another ending.
func (l *linter) mistakes(set *rules.Set, dir string) {
	entries, _ := os.ReadDir(dir) // loading has reported a folder that cannot be read
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); !strings.HasSuffix(name, ".toml") && name[0] != '.' {
			l.warn(filepath.Join(dir, entry.Name()), "", "lint.not_loaded")
		}
	}
	builtin := rules.Builtin()
	given, asked := slices.Concat(givenTags(set), askedTags(builtin.Rules...), effect.ContextTags), askedTags(set.Rules...)
	for _, r := range set.Rules {
		for _, tag := range askedTags(r) {
			if !slices.Contains(given, tag) {
				l.fail(r.File, r.ID, "lint.unknown_tag", "tag", tag)
			}
		}
	}
	for _, kind := range []struct {
		table      string
		all, known map[string]rules.List
	}{{"paths.", set.Paths, builtin.Paths}, {"domains.", set.Domains, builtin.Domains}, {"variables.", set.Variables, builtin.Variables}} {
		for _, name := range slices.Sorted(maps.Keys(kind.all)) {
			if _, known := kind.known[name]; !known && (kind.all[name].Match == nil || !kind.all[name].Tags.HasAny(asked...)) {
				l.fail(dir, kind.table+name, "lint.idle_list", "known", slices.Sorted(maps.Keys(kind.known)))
			}
		}
	}
}

func askedTags(list ...rules.Rule) (tags []string) {
	for _, r := range list {
		for _, selector := range []*rules.Selector{&r.Match, r.From, r.Unless} {
			if selector != nil {
				tags = append(tags, strings.FieldsFunc(strings.Join(selector.Tags, "|"), func(c rune) bool { return c == '|' || c == '!' })...)
			}
		}
	}
	return tags
}

func givenTags(set *rules.Set) (tags []string) {
	actions := func(tables ...map[string]string) {
		for _, table := range tables {
			for _, action := range table {
				tags = append(tags, strings.Fields(strings.ReplaceAll(action, "+", " "))...)
			}
		}
	}
	for _, lists := range []map[string]rules.List{set.Paths, set.Domains, set.Variables} {
		for _, list := range lists {
			tags = append(tags, list.Tags...)
		}
	}
	for _, program := range set.Programs.All() {
		tags = append(tags, program.Tags...)
		actions(program.Flags, program.Words, map[string]string{"": program.Bare})
	}
	for _, tool := range set.Tools.All() {
		tags = append(tags, tool.Tags...)
		actions(tool.Params, tool.Actions)
	}
	for _, language := range set.Languages.All() {
		actions(language.Calls)
	}
	return tags
}
