package loss

import (
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

func isGit(run *effect.Effect) bool {
	return run.Program == "git" || strings.HasPrefix(run.Program, "git ")
}

// aborts reports whether a run gives up a merge or its like, and with it the conflicts that were resolved.
func aborts(run *effect.Effect) bool { return isGit(run) && strings.HasSuffix(run.Target, " --abort") }

// repository is a git work tree. It is read from its files: running git would run its hooks and filters.
type repository struct {
	root   string
	gitDir string
	shared string // the git folder that its other work trees share
}

// repositoryAt returns the work tree that holds a folder, or nil.
func (d *disk) repositoryAt(dir string) *repository {
	for ; path.IsAbs(dir); dir = path.Dir(dir) {
		if gitDir := d.followed(dir, ".git"); d.stat(gitDir) != nil {
			if elsewhere, ok := strings.CutPrefix(d.read(gitDir, maxPath), "gitdir:"); ok {
				gitDir = d.followed(dir, strings.TrimSpace(elsewhere))
			}
			return &repository{dir, gitDir, d.followed(gitDir, strings.TrimSpace(d.read(gitDir+"/commondir", maxPath)))}
		}
		if dir == "/" {
			break
		}
	}
	return nil
}

// discarded adds the uncommitted work that a command throws away.
func (f *finder) discarded(c *command) {
	if !isGit(c.Effect) {
		f.lose(c.dir, fate{certainty: guessed, whole: true})
		return
	}
	repo := f.repositoryAt(c.dir)
	if repo == nil {
		return
	}
	if f.gathersChanges() {
		f.lose(repo.root, fate{certainty: guessed, whole: true})
	}
	switch operands := gitOperands(c); c.Program {
	case "git stash drop", "git stash clear":
		// A dropped stash's objects outlast a copy, so its names are enough.
		f.lose(repo.shared+"/refs/stash", fate{})
		f.lose(repo.shared+"/logs/refs/stash", fate{})
	case "git worktree remove", "git submodule deinit":
		for _, operand := range operands {
			f.lose(f.placed(c.dir, operand), fate{deleted: true, whole: true})
		}
	case "git clean":
		f.cleaned(c, repo, operands)
	case "git restore", "git rm":
		f.reverted(repo, f.pathspec(c, repo, operands))
	default:
		if !c.Tags.Has(tagPaths) {
			operands = nil
		}
		f.reverted(repo, f.pathspec(c, repo, operands))
	}
}

// gathersChanges reports whether the call has added or stashed files by now, which the index on disk does not show.
func (f *finder) gathersChanges() bool {
	return f.step(f.cause/64) && effect.Any(f.Effects[:f.cause], func(e *effect.Effect) bool {
		gathers := func(arg effect.Value) bool { return arg.Text == "add" || arg.Text == "stash" }
		return e.Verb == effect.Run && isGit(e) && slices.ContainsFunc(e.Args[:min(len(e.Args), 4)], gathers)
	})
}

// gitOperands returns the words after the subcommand that are no flags. A revision among them names no file.
func gitOperands(c *command) (operands []string) {
	subcommand := c.Program[strings.LastIndexByte(c.Program, ' ')+1:]
	args := c.args[slices.Index(c.args, subcommand)+1:]
	for i, arg := range args {
		if arg == "--" {
			return append(operands, args[i+1:]...)
		}
		isValue := i > 0 && slices.Contains([]string{"-e", "--exclude"}, args[i-1])
		if !strings.HasPrefix(arg, "-") && !isValue {
			operands = append(operands, arg)
		}
	}
	return operands
}

// pathspec returns a test for the paths that operands name. With none, or one that it cannot read, all pass.
func (d *disk) pathspec(c *command, repo *repository, operands []string) func(string) bool {
	var tests []func(string) bool
	for _, operand := range operands {
		dir := c.dir
		if rest, ok := strings.CutPrefix(operand, ":/"); ok {
			dir, operand = repo.root, rest
		}
		if strings.HasPrefix(operand, ":") || !isKnown(operand) || len(operands) > 256 {
			tests = nil
			break
		}
		name := d.placed(dir, operand)
		tests = append(tests, func(other string) bool { return holds(name, other) })
		if strings.ContainsAny(operand, wildcards) {
			tests = append(tests, matcher(name, false), matcher(name+"/*", false))
		}
	}
	return func(name string) bool {
		return tests == nil || slices.ContainsFunc(tests, func(fits func(string) bool) bool { return fits(name) })
	}
}

// reverted adds the tracked files that have changes.
func (f *finder) reverted(repo *repository, named func(string) bool) {
	index := f.readIndex(repo)
	if index == nil {
		f.lose(repo.root, fate{certainty: guessed, whole: true})
		return
	}
	var staged []string
	for _, entry := range index.entries {
		name := path.Join(repo.root, entry.name)
		if !named(name) {
			continue
		}
		switch info := f.stat(name); {
		case info == nil:
		case index.differs(&entry, info):
			f.lose(f.placed("/", name), fate{certainty: possible})
		case !index.committed[path.Dir(entry.name)]:
			staged = append(staged, name)
		}
	}
	for _, name := range staged {
		f.lose(f.placed("/", name), fate{certainty: guessed})
	}
}

// cleaning is one run of git clean.
type cleaning struct {
	*finder
	named   func(string) bool
	tracked map[string]bool // files, and the folders that hold them
	// Which untracked things go.
	folders, repositories, ignored, unignored bool
	excluded                                  ignoreRules
}

func (f *finder) cleaned(c *command, repo *repository, operands []string) {
	index := f.readIndex(repo)
	if index == nil {
		f.lose(c.dir, fate{certainty: guessed, deleted: true, whole: true})
		return
	}
	run := cleaning{
		finder: f, tracked: map[string]bool{}, folders: c.count("d") > 0 || operands != nil,
		repositories: c.count("f") > 1, ignored: c.count("x")+c.count("X") > 0, unignored: c.count("X") == 0,
	}
	if operands == nil {
		operands = []string{"."}
	}
	run.named = f.pathspec(c, repo, operands)
	for _, entry := range index.entries {
		for name := path.Join(repo.root, entry.name); !run.tracked[name]; name = path.Dir(name) {
			run.tracked[name] = true
		}
	}
	for _, glob := range c.values("-e", "--exclude") {
		run.excluded = run.excluded.with(repo.root, glob)
	}
	for dir := c.dir; !run.tracked[dir]; dir = path.Dir(dir) {
		run.tracked[dir] = true // git looks inside its working folder
	}
	run.walk(repo.root, f.ignoreFile(repo.root, repo.shared+"/info/exclude"), false)
}

func (c *cleaning) walk(dir string, rules ignoreRules, inIgnored bool) {
	rules = slices.Concat(rules, c.ignoreFile(dir, dir+"/.gitignore"))
	for _, entry := range c.list(dir) {
		name := path.Join(dir, entry.Name())
		if entry.Name() == ".git" || !c.step(len(rules)/64) || c.stopped() {
			continue
		}
		ignored := inIgnored || rules.ignores(name, entry.IsDir())
		goes := c.unignored
		if ignored {
			goes = c.ignored
		}
		if c.unignored && c.excluded.ignores(name, entry.IsDir()) {
			continue
		}
		if entry.IsDir() && !c.enters(name, ignored) {
			continue
		}
		if goes && !c.tracked[name] && c.named(name) {
			c.lose(name, fate{certainty: possible, deleted: true})
		}
		if entry.IsDir() {
			c.walk(name, rules, ignored)
		}
	}
}

func (c *cleaning) enters(dir string, ignored bool) bool {
	switch {
	case c.isLeftOut(dir), ignored && !c.ignored:
		return false
	case c.stat(dir+"/.git") != nil:
		if c.repositories && c.folders && !c.tracked[dir] && c.named(dir) {
			c.lose(dir, fate{certainty: possible, deleted: true, whole: true})
		}
		return false
	}
	return c.folders || c.tracked[dir] || !c.unignored
}
