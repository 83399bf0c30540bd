package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
)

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
	for _, names := range slices.Sorted(maps.Keys(f.Programs)) {
		for name := range strings.SplitSeq(names, ",") {
			name = strings.TrimSpace(name)
			s.Programs.set(name, f.Programs[names].over(s.Programs.Get(name)))
		}
	}
	for _, names := range slices.Sorted(maps.Keys(f.Tools)) {
		for name := range strings.SplitSeq(strings.ToLower(names), ",") {
			name = strings.TrimSpace(name)
			s.Tools.set(name, f.Tools[names].over(s.Tools.Get(name)))
		}
	}
	for name, language := range f.Languages {
		base := s.Languages.Get(name)
		language.Comment = cmp.Or(language.Comment, base.Comment)
		language.Backticks = language.Backticks || base.Backticks
		language.BareCalls = language.BareCalls || base.BareCalls
		language.Calls = overlay(base.Calls, language.Calls)
		s.Languages.set(name, language)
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
		Prints: cmp.Or(p.Prints, base.Prints), Scripts: cmp.Or(p.Scripts, base.Scripts),
		Language: cmp.Or(p.Language, base.Language), Grammar: cmp.Or(p.Grammar, base.Grammar),
	}
}

func (t Tool) over(base Tool) Tool {
	return Tool{
		Same: cmp.Or(t.Same, base.Same), Class: cmp.Or(t.Class, base.Class, ClassExecute), Main: cmp.Or(t.Main, base.Main), Params: overlay(base.Params, t.Params),
		Actions: overlay(base.Actions, t.Actions), Words: overlay(base.Words, t.Words), Tags: base.Tags.With(t.Tags...),
		Language: cmp.Or(t.Language, base.Language), Cosmetic: slices.Concat(base.Cosmetic, t.Cosmetic),
	}
}

// overlay merges two tables whose keys are space-separated spellings.
func overlay(base, top map[string]string) map[string]string {
	if len(base) == 0 {
		return top
	} else if len(top) == 0 {
		return base
	}
	merged := map[string]string{}
	for _, table := range []map[string]string{base, top} {
		for _, spellings := range slices.Sorted(maps.Keys(table)) {
			for spelling := range strings.FieldsSeq(spellings) {
				merged[spelling] = table[spellings]
			}
		}
	}
	return merged
}
