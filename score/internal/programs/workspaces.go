package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// members returns the packages of the enclosing monorepo that one of the
// filters selects or, with no filter, all of them.
func (c *Invocation) members(filters []effect.Value) (selected []manifest) {
	root, globs := c.monorepo()
	for _, glob := range globs {
		for _, file := range c.manifestsIn(path.Join(root, glob)) {
			if !c.Trace.Spend(c.Site, trace.Finding(len(filters))) {
				return selected
			}
			member := c.readManifest(file)
			selects := func(filter effect.Value) bool { return member.selectedBy(filter.Text, c.Site.Dir) }
			if len(filters) == 0 || slices.ContainsFunc(filters, selects) {
				selected = append(selected, member)
			}
		}
	}
	return selected
}

// manifestsIn looks in the folders that a glob names, where ** goes three deep.
func (c *Invocation) manifestsIn(glob string) (files []string) {
	for _, depth := range [...]string{"*", "*/*", "*/*/*"} {
		for _, file := range c.Trace.Matches(c.Site, path.Join(strings.ReplaceAll(glob, "**", depth), manifestName)) {
			if !strings.Contains(file, "/node_modules/") && c.Trace.Holds(c.Site, file) {
				files = append(files, file)
			}
		}
		if !strings.Contains(glob, "**") {
			break
		}
	}
	return files
}

// monorepo returns the nearest folder that lists member packages, and their folders as globs.
func (c *Invocation) monorepo() (root string, globs []string) {
	t := c.Trace
	if dir, found := t.Nearest(c.Site, "pnpm-workspace.yaml"); found {
		// Any word that names a folder with a package in it is taken for a member.
		list := c.readWhole(path.Join(dir, "pnpm-workspace.yaml"))
		return dir, slices.Collect(split(list, " \t\r\n\"',[]"))
	}
	for at := c.Site; ; at.Dir = path.Dir(root) {
		var found bool
		if root, found = t.Nearest(at, manifestName); !found {
			return "", nil
		}
		listed := c.readManifest(path.Join(root, manifestName)).Workspaces
		if object, ok := listed.(map[string]any); ok {
			listed = object["packages"]
		}
		list, _ := listed.([]any)
		for _, item := range list {
			if glob, ok := item.(string); ok {
				globs = append(globs, glob)
			}
		}
		if len(globs) > 0 || root == "/" {
			return root, globs
		}
	}
}

// selectedBy reads a filter as a name or a folder. One that follows dependencies
// or changes, excludes, or is unknown may select any package.
func (m manifest) selectedBy(filter, dir string) bool {
	name, _ := m.Name.(string)
	folder := trace.Abs(dir, filter)
	return strings.Contains(filter, "...") || strings.ContainsAny(filter, "![{"+effect.Hole) ||
		rules.MatchWildcard(filter, name) || rules.MatchWildcard(filter, path.Base(name)) ||
		rules.MatchWildcard(folder+"/*", m.file)
}
