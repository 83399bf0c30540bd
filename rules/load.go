package rules

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/tomlfile"
)

//go:embed builtin/*.toml
var builtin embed.FS

// Set is a loaded ruleset. It is safe for concurrent use and must not be changed.
type Set struct {
	Rules     []Rule // highest score first
	Paths     map[string]List
	Domains   map[string]List
	Variables map[string]List
	Programs  map[string]Program
	Tools     map[string]Tool // by lower-case name
	Languages map[string]Language
	Profiles  map[string]Profile
	Assume    map[string]string // values taken for variables that a call does not set

	hash     func() string
	paths    func() *pathIndex
	families func() map[string]bool
	syntaxes sync.Map // program name to *Syntax
	tools    sync.Map // tool name to *ToolSyntax
	calls    sync.Map // language name to map[string]Action
}

// Builtin returns the ruleset inside the binary.
var Builtin = sync.OnceValue(func() *Set {
	set, err := Load("")
	if err != nil {
		panic(err) // embedded at build time and read by every test
	}
	return set
})

// Load returns the built-in ruleset extended by dir/*.toml in name order.
// dir may be empty or absent.
func Load(dir string) (*Set, error) { return LoadFrom(builtin, dir) }

// LoadFrom is [Load] with the built-in files taken from builtin/*.toml in base.
func LoadFrom(base fs.FS, dir string) (*Set, error) {
	s := &Set{
		Paths: map[string]List{}, Domains: map[string]List{}, Variables: map[string]List{},
		Programs: map[string]Program{}, Tools: map[string]Tool{}, Languages: map[string]Language{},
		Profiles: map[string]Profile{}, Assume: map[string]string{},
	}
	if err := s.addFolder(base, "builtin", "rules/builtin", true); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		if err := s.addFolder(os.DirFS(dir), ".", dir, false); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(s.Rules, func(a, b Rule) int { return cmp.Compare(b.Score, a.Score) })
	s.hash = sync.OnceValue(s.computeHash)
	s.paths = sync.OnceValue(s.indexPaths)
	s.families = sync.OnceValue(s.indexFamilies)
	return s, nil
}

func (s *Set) addFolder(files fs.FS, folder, shownAs string, isBuiltin bool) error {
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return i18n.Msg("file.unreadable", "file", shownAs, "cause", err)
	}
	for _, entry := range entries {
		// Editors and macOS leave hidden companions such as ._a.toml.
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".toml") || entry.Name()[0] == '.' {
			continue
		}
		name := filepath.Join(shownAs, entry.Name())
		data, err := fs.ReadFile(files, filepath.Join(folder, entry.Name()))
		if err != nil {
			return i18n.Msg("file.unreadable", "file", name, "cause", err)
		}
		if err := s.addFile(name, data, isBuiltin); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) addFile(name string, data []byte, isBuiltin bool) error {
	var f File
	if err := tomlfile.Decode(name, data, &f); err != nil {
		return err
	}
	// Built-in files are checked by lint and the tests, not at every start.
	key, err := "", error(nil)
	if !isBuiltin {
		key, err = f.check()
	}
	if err == nil {
		key, err = s.merge(&f, name, isBuiltin)
	}
	if err != nil {
		return &tomlfile.Error{File: name, Line: tomlfile.LineOf(data, key), Err: i18n.Msg("ruleset.at_key", "key", key, "cause", err)}
	}
	return nil
}

// merge adds f to the set. On failure it returns the key at fault.
func (s *Set) merge(f *File, name string, isBuiltin bool) (string, error) {
	for _, rule := range f.Rules {
		if other := s.Rule(rule.ID); other != nil {
			return rule.ID, i18n.Msg("ruleset.duplicate", "file", other.File, "id", rule.ID)
		}
		rule.File, rule.Builtin = name, isBuiltin
		s.Rules = append(s.Rules, rule)
	}
	for _, id := range slices.Sorted(maps.Keys(f.Overrides)) {
		if err := s.override(id, f.Overrides[id]); err != nil {
			return id, err
		}
	}
	for _, lists := range [][2]map[string]List{{s.Paths, f.Paths}, {s.Domains, f.Domains}, {s.Variables, f.Variables}} {
		mergeLists(lists[0], lists[1])
	}
	for names, program := range f.Programs {
		for name := range strings.SplitSeq(names, ",") {
			name = strings.TrimSpace(name)
			s.Programs[name] = program.over(s.Programs[name])
		}
	}
	for names, tool := range f.Tools {
		for name := range strings.SplitSeq(strings.ToLower(names), ",") {
			name = strings.TrimSpace(name)
			s.Tools[name] = tool.over(s.Tools[name])
		}
	}
	for name, language := range f.Languages {
		base := s.Languages[name]
		language.Comment = cmp.Or(language.Comment, base.Comment)
		language.Backticks = language.Backticks || base.Backticks
		language.BareCalls = language.BareCalls || base.BareCalls
		language.Calls = overlay(base.Calls, language.Calls)
		s.Languages[name] = language
	}
	maps.Copy(s.Assume, f.Assume)
	return s.mergeProfiles(f.Profiles)
}

func (s *Set) override(id string, o Override) error {
	rule := s.Rule(id)
	switch {
	case rule == nil:
		return i18n.Msg("ruleset.unknown_rule", "id", id)
	case o.Disabled:
		s.Rules = slices.DeleteFunc(s.Rules, func(r Rule) bool { return r.ID == id })
	case o.Score != nil:
		rule.Score = *o.Score
	}
	return nil
}

// mergeLists extends the lists of the same name. A new list's name is its tag
// unless it names others.
func mergeLists(into, from map[string]List) {
	for name, list := range from {
		base, known := into[name]
		if !known && len(list.Tags) == 0 {
			list.Tags = []string{name}
		}
		into[name] = List{base.Tags.With(list.Tags...), slices.Concat(base.Match, list.Match), slices.Concat(base.Except, list.Except)}
	}
}

// mergeProfiles adds each profile after the one that it extends.
func (s *Set) mergeProfiles(profiles map[string]Profile) (string, error) {
	for pending := slices.Sorted(maps.Keys(profiles)); len(pending) > 0; {
		i := slices.IndexFunc(pending, func(name string) bool {
			base := profiles[name].Extends
			_, known := s.Profiles[base]
			return base == "" || known && (base == name || !slices.Contains(pending, base))
		})
		if i < 0 {
			return pending[0], i18n.Msg("ruleset.unknown_profile", "name", profiles[pending[0]].Extends, "known", s.ProfileList())
		}
		profile := profiles[pending[i]]
		s.Profiles[pending[i]] = profile.over(s.Profiles[profile.Extends])
		pending = slices.Delete(pending, i, i+1)
	}
	return "", nil
}

func (p Program) over(base Program) Program {
	return Program{
		Operands: cmp.Or(p.Operands, base.Operands), Flags: overlay(base.Flags, p.Flags), Words: overlay(base.Words, p.Words),
		Tags: base.Tags.With(p.Tags...), Bare: cmp.Or(p.Bare, base.Bare), Stdin: cmp.Or(p.Stdin, base.Stdin),
		Prints: cmp.Or(p.Prints, base.Prints), Language: cmp.Or(p.Language, base.Language), Grammar: cmp.Or(p.Grammar, base.Grammar),
	}
}

func (t Tool) over(base Tool) Tool {
	return Tool{
		Class: cmp.Or(t.Class, base.Class, ClassExecute), Main: cmp.Or(t.Main, base.Main), Params: overlay(base.Params, t.Params),
		Actions: overlay(base.Actions, t.Actions), Words: overlay(base.Words, t.Words), Tags: base.Tags.With(t.Tags...),
		Language: cmp.Or(t.Language, base.Language),
	}
}

// overlay merges two tables whose keys are space-separated spellings.
func overlay(base, top map[string]string) map[string]string {
	if len(base) == 0 {
		return top
	}
	merged := map[string]string{}
	for _, table := range []map[string]string{base, top} {
		for spellings, value := range table {
			for spelling := range strings.FieldsSeq(spellings) {
				merged[spelling] = value
			}
		}
	}
	return merged
}

// Rule returns the rule with the given id, or nil.
func (s *Set) Rule(id string) *Rule {
	for i := range s.Rules {
		if s.Rules[i].ID == id {
			return &s.Rules[i]
		}
	}
	return nil
}

// ProfileList returns the profiles' names for a message.
func (s *Set) ProfileList() string { return strings.Join(slices.Sorted(maps.Keys(s.Profiles)), ", ") }

// Hash identifies the ruleset's content. Comments, layout and file names do not count.
func (s *Set) Hash() string { return s.hash() }

func (s *Set) computeHash() string {
	sum := sha256.New()
	if err := json.MarshalWrite(sum, s, json.Deterministic(true)); err != nil {
		panic(err) // the loader admits only valid text and finite scores
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
