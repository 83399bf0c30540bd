package loss

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// searchBehind returns the find command whose results an effect's target stands for, or nil.
func (f *finder) searchBehind(e *effect.Effect) *command {
	isFound := strings.HasSuffix(e.Target, "/**") || strings.Contains(e.Target, "/"+effect.Hole)
	if !isFound || !path.IsAbs(e.Target) {
		return nil
	}
	isFind := func(i int) bool {
		run := &f.Effects[i]
		return run.Verb == effect.Run && slices.Contains([]string{"find", "gfind", "bfs"}, run.Program)
	}
	runs := f.upstream(e)
	// What find runs by itself takes no data from it, but follows it.
	for i := f.cause - 1; i >= 0 && f.step(1); i-- {
		if isFind(i) && slices.ContainsFunc(f.Effects[i].Args, isAction) {
			runs = append(runs, i)
			break
		}
	}
	for _, i := range runs {
		if !isFind(i) {
			continue
		}
		if c := f.command(i); f.standsFor(e.Target, c) {
			return c
		}
	}
	return nil
}

func isAction(arg effect.Value) bool {
	return slices.Contains([]string{"-delete", "-exec", "-execdir", "-ok", "-okdir"}, arg.Text)
}

// standsFor reports whether a target is how the tracer writes a search's results, with nothing added.
func (d *disk) standsFor(target string, c *command) bool {
	roots, expression := splitSearch(c.args)
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, under := strings.CutPrefix(target, strings.TrimSuffix(d.followed(c.dir, root), "/")+"/")
		name, isNamed := strings.CutPrefix(rest, effect.Hole+"/")
		isTested := func(arg string) bool { return strings.ReplaceAll(arg, " ", "?") == name }
		isResult := rest == "**" || rest == effect.Hole+"*"
		if isNamed {
			isResult = slices.ContainsFunc(expression, isTested)
		}
		return under && isResult
	})
}

func splitSearch(args []string) (roots, expression []string) {
	for len(args) > 0 && len(args[0]) == 2 && args[0][0] == '-' && strings.ContainsAny(args[0][1:], "HLPEXdsxf-") {
		args = args[1:]
	}
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!" {
		roots, args = append(roots, args[0]), args[1:]
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	return roots, args
}

// maxWideSearch bounds a search outside the workspace, which may take in the whole machine, and one for a copy.
const maxWideSearch = 20_000

// found adds the files that a search picks.
func (f *finder) found(search *command, e *effect.Effect, how fate) {
	if e.Program == search.Program {
		how.whole = false // -delete leaves a folder that still holds something
	}
	key := searched{search.Effect, how}
	if slices.Contains(f.searches, key) { // one effect for each root and name
		return
	}
	f.searches = append(f.searches, key)
	limit := maxSteps
	if !e.Tags.HasAny(effect.Workspace, effect.Temp) {
		limit = maxWideSearch
	}
	finished := f.search(search, limit, func(name string, picked truth) bool {
		how := how
		if picked == maybe {
			how.certainty = max(how.certainty, possible)
		}
		f.destroy(name, how)
		return how.whole && picked == yes
	})
	if !finished && !f.stopped() && how.certainty != guessed {
		f.TooMuch = f.beyond("20,000")
	}
}

// searched is a search that has been followed.
type searched struct {
	run *effect.Effect
	how fate
}

// search calls pick for each file that reaches an action of a find command. If pick returns true it goes no deeper.
// It reports whether it finished within limit steps.
func (f *finder) search(c *command, limit int, pick func(name string, picked truth) bool) bool {
	last := f.steps + limit
	roots, words := splitSearch(c.args)
	q := parseQuery(words)
	var visit func(file *candidate)
	visit = func(file *candidate) {
		isFolder := file.kind.IsDir()
		if f.stopped() || f.steps > last || !f.step(len(words)/64) {
			return
		}
		if isFolder && f.isLeftOut(file.path) {
			return
		}
		if q.try(file); file.picked != no && pick(file.path, file.picked) {
			return
		}
		if !isFolder || file.pruned || file.depth >= q.maxDepth {
			return
		}
		for _, entry := range f.list(file.path) {
			visit(file.child(entry))
		}
	}
	for _, root := range roots {
		for _, name := range f.expand(f.followed(c.dir, root), strings.ContainsAny(root, wildcards)) {
			if info := f.stat(name); info != nil {
				visit(&candidate{disk: &f.disk, path: name, shown: shownRoot(root, name), kind: info.Mode().Type()})
			}
		}
	}
	return f.steps <= last
}

// shownRoot returns a root as find spells it, which for a wildcard is with the name that it matched.
func shownRoot(root, name string) string {
	if strings.ContainsAny(path.Base(root), wildcards) {
		dir, _ := path.Split(root)
		return dir + path.Base(name)
	}
	return root
}

// candidate is a file that a query is tried on.
type candidate struct {
	*disk
	path  string
	shown string // the path as find spells it
	kind  fs.FileMode
	depth int

	picked truth
	pruned bool
}

func (c *candidate) child(entry fs.DirEntry) *candidate {
	return &candidate{
		disk: c.disk, path: path.Join(c.path, entry.Name()), kind: entry.Type(), depth: c.depth + 1,
		shown: strings.TrimSuffix(c.shown, "/") + "/" + entry.Name(),
	}
}
