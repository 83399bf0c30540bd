package rules

import (
	"slices"

	"github.com/oasis-rules/oasis/internal/base/memo"
)

// KeyHosts returns the API hosts of the services that a variable is a key of.
func (s *Set) KeyHosts(variable string) []string {
	return memo.Get(&s.keyHosts, variable, func() (hosts []string) {
		for _, service := range s.Services.All() {
			if slices.Contains(service.Keys, variable) {
				hosts = append(hosts, service.Hosts...)
			}
		}
		return slices.Clip(hosts)
	})
}

// VariableHas reports whether a name has a tag. Unlike [Set.VariableTags] it tries only the lists that give that tag.
func (s *Set) VariableHas(name, tag string) bool {
	lists := memo.Get(&s.variableLists, tag, func() (giving []List) {
		for _, list := range s.Variables {
			if list.Tags.Has(tag) {
				giving = append(giving, list)
			}
		}
		return giving
	})
	return slices.ContainsFunc(lists, func(list List) bool { return list.entryFor(MatchWildcard, name) != "" })
}
