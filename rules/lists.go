package rules

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oasis-rules/oasis/internal/effect"
)

const globChars = "*?[{"

// pathGlob is one entry of a path list, in lower case: macOS ignores case.
type pathGlob struct {
	glob    string
	literal string // a part that every match contains
	tags    effect.Tags
	except  []string
}

// pathIndex files each glob under its last fixed folder or file name, so that
// a path is tested against a handful of globs, not all of them.
type pathIndex struct {
	byName map[string][]pathGlob
	rest   map[byte][]pathGlob // the others by their first character: /, ~, $ or *
	names  []string            // every fixed name in any glob
}

func (s *Set) indexPaths() *pathIndex {
	index := &pathIndex{byName: make(map[string][]pathGlob, 400), rest: map[byte][]pathGlob{}}
	for _, listName := range slices.Sorted(maps.Keys(s.Paths)) {
		list := s.Paths[listName]
		except := make([]string, len(list.Except))
		for i, glob := range list.Except {
			except[i] = anchor(glob)
		}
		for _, glob := range list.Match {
			entry := pathGlob{glob: anchor(glob), tags: list.Tags, except: except}
			key := ""
			for name := range strings.SplitSeq(entry.glob, "/") {
				if name != "" && !strings.ContainsAny(name, globChars+"},") {
					key = name
					index.names = append(index.names, name)
				}
			}
			if key != "" && key != "~" && key[0] != '$' || key == "$oasis_home" {
				index.byName[key] = append(index.byName[key], entry)
				continue
			}
			entry.literal = longestLiteral(entry.glob)
			index.rest[entry.glob[0]] = append(index.rest[entry.glob[0]], entry)
		}
	}
	return index
}

// anchor lets a glob that names no root match in any folder.
func anchor(glob string) string {
	glob = strings.ToLower(glob)
	if len(glob) > 1 && strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	if strings.ContainsAny(glob[:1], "/~$") || strings.HasPrefix(glob, "**/") {
		return glob
	}
	return "**/" + glob
}

func longestLiteral(glob string) string {
	if i := strings.IndexAny(glob, "[{\\"); i >= 0 {
		glob = glob[:i]
	}
	longest := ""
	for part := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// PathTags returns the tags of a clean path that starts with /, ~ or a name
// such as $WORKSPACE.
func (s *Set) PathTags(name string) effect.Tags {
	index := s.paths()
	name = strings.ToLower(name)
	var tags effect.Tags
	try := func(entries []pathGlob) {
		for i := range entries {
			e := &entries[i]
			if strings.Contains(name, e.literal) && doublestar.MatchUnvalidated(e.glob, name) && !matchesAny(e.except, name) {
				tags = tags.With(e.tags...)
			}
		}
	}
	for part := range strings.SplitSeq(name, "/") {
		try(index.byName[part])
	}
	try(index.rest[name[0]])
	if name[0] != '~' && name[0] != '$' { // a path has another spelling first, which has met these
		try(index.rest['*'])
	}
	return tags
}

// NamesLike returns the file and folder names in the path lists that a
// wildcard could stand for.
func (s *Set) NamesLike(wildcard string) []string {
	wildcard = strings.ToLower(wildcard)
	var names []string
	for _, name := range s.paths().names {
		if ok, _ := path.Match(wildcard, name); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// MatchPath reports whether a path matches a glob written as in a path list.
func MatchPath(glob, name string) bool {
	return doublestar.MatchUnvalidated(anchor(glob), strings.ToLower(name))
}

// MatchDomain reports whether a lower-case host is the domain or lies under it.
// The domain may start with a dot or hold wildcards.
func MatchDomain(domain, host string) bool {
	domain = strings.ToLower(domain)
	if strings.ContainsAny(domain, globChars) {
		return doublestar.MatchUnvalidated(domain, host)
	}
	before, ok := strings.CutSuffix(host, strings.TrimPrefix(domain, "."))
	return ok && (strings.HasSuffix(before, ".") || before == "" && domain[0] != '.')
}

// MatchWildcard reports whether text matches a pattern in which * stands for
// any text, slashes included.
func MatchWildcard(pattern, text string) bool {
	head, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, head)
	if !ok || !wild {
		return ok && text == ""
	}
	for {
		head, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(text, head)
		}
		if _, text, ok = strings.Cut(text, head); !ok {
			return false
		}
	}
}

// DomainTags returns the tags of a host.
func (s *Set) DomainTags(host string) effect.Tags { return listTags(s.Domains, MatchDomain, host) }

// VariableTags returns the tags of an environment variable's name.
func (s *Set) VariableTags(name string) effect.Tags {
	return listTags(s.Variables, MatchWildcard, name)
}

// DomainEntry returns the list entry that gave host one of tags, or "".
func (s *Set) DomainEntry(host string, tags []string) string {
	for _, name := range slices.Sorted(maps.Keys(s.Domains)) {
		if list := s.Domains[name]; slices.ContainsFunc(tags, list.Tags.Has) {
			if entry := list.entryFor(MatchDomain, host); entry != "" {
				return entry
			}
		}
	}
	return ""
}

func listTags(lists map[string]List, match func(entry, name string) bool, name string) effect.Tags {
	var tags effect.Tags
	for _, list := range lists {
		if list.entryFor(match, name) != "" {
			tags = tags.With(list.Tags...)
		}
	}
	return tags
}

func (l List) entryFor(match func(entry, name string) bool, name string) string {
	matches := func(entry string) bool { return match(entry, name) }
	if i := slices.IndexFunc(l.Match, matches); i >= 0 && !slices.ContainsFunc(l.Except, matches) {
		return l.Match[i]
	}
	return ""
}
