package programs

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/code/recipes"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

const manifestName = "package.json"

// manifest is a package.json. Its fields are untyped so that one odd value hides no other.
type manifest struct {
	Name       any            `json:"name"`
	Scripts    map[string]any `json:"scripts"`
	Workspaces any            `json:"workspaces"`

	file string
}

// packageScripts is for npm and its like. It also walks the scripts that the
// table's "scripts" names, each with its pre and post script, so that putting
// a command there hides nothing.
func packageScripts(c *Invocation) effect.Value {
	c.parse()
	operands := c.values(rules.RoleText, rules.RoleGuess, rules.RoleCommand, rules.RoleCodeFile, rules.RoleArgs)
	outputs := []effect.Value{c.Perform()}
	// Installing a named package does not run the project's own scripts.
	if c.syntax.Scripts == "" || c.Tags.HasAny(tagNoScripts, effect.DryRun) || c.has(rules.RolePackage) {
		return outputs[0]
	}
	if len(operands) > 1 && operands[0].Text == "run" && c.Tags.Has(tagMembers) {
		operands = operands[1:] // yarn workspace NAME run SCRIPT
	}
	for _, m := range c.packages() {
		for _, goal := range c.scriptGoals(m, operands) {
			if strings.Contains(goal.Name, effect.Hole) && len(m.Scripts) > 0 {
				c.Trace.Add(c.Site, effect.Opaque, c.Site.Span, nil)
			}
			outputs = append(outputs, c.packageScript(m, "pre"+goal.Name, nil),
				c.packageScript(m, goal.Name, goal.Args), c.packageScript(m, "post"+goal.Name, nil))
		}
	}
	return effect.Unknown(effect.Join(outputs, "").From...)
}

// scriptGoals returns the scripts that the table's "scripts" stands for.
func (c *Invocation) scriptGoals(m manifest, operands []effect.Value) (goals []recipes.Goal) {
	for name := range strings.FieldsSeq(c.syntax.Scripts) {
		switch {
		case name == "*":
			goals = append(goals, c.matchingScripts(m, operands)...)
		case name != "?":
			goals = append(goals, recipes.Goal{Name: name, Args: operands})
		case len(operands) > 0:
			goals = append(goals, recipes.Goal{Name: operands[0].Text, Args: operands[1:]})
		default:
			goals = append(goals, recipes.Goal{Name: "install"}) // as a bare yarn does
		}
	}
	return goals
}

func (c *Invocation) matchingScripts(m manifest, globs []effect.Value) (goals []recipes.Goal) {
	if !c.Trace.Spend(c.Site, trace.Making(len(m.Scripts)*len(globs))) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		if slices.ContainsFunc(globs, func(glob effect.Value) bool { return rules.MatchWildcard(glob.Text, name) }) {
			goals = append(goals, recipes.Goal{Name: name})
		}
	}
	return goals
}

// packages returns those whose scripts the call runs: the nearest, the chosen members of a monorepo, or both.
func (c *Invocation) packages() (all []manifest) {
	filters := c.values(rules.RoleName)
	chooses := len(filters) > 0 || c.Tags.Has(tagMembers)
	if chooses || c.Tags.Has(tagWithMembers) {
		all = c.members(filters)
	}
	wantsNearest := len(all) == 0 || !chooses || c.Tags.Has(tagWithMembers)
	if dir, found := c.Trace.Nearest(c.Site, manifestName); found && wantsNearest {
		all = append(all, c.readManifest(path.Join(dir, manifestName)))
	}
	return all
}

// readManifest gives a file that is not JSON no scripts, because the package manager stops at it.
func (c *Invocation) readManifest(file string) manifest {
	m := manifest{file: file}
	data := []byte(c.readWhole(file))
	if json.Unmarshal(data, &m, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return manifest{file: file}
	}
	return m
}

// readWhole returns a file's text, and records an opaque effect if that is not all of it.
func (c *Invocation) readWhole(file string) string {
	t := c.Trace
	content, whole := t.Read(c.Site, effect.Literal(file)), true
	if content.File != "" {
		content.Text, whole = t.Load(c.Site, content.File)
		t.EarnFile(content.File, len(content.Text))
	}
	if !whole || !content.Known() {
		t.Unreadable(c.Site, file)
	}
	if !t.Spend(c.Site, trace.Copying(2*len(content.Text))) {
		return ""
	}
	return strings.TrimPrefix(content.Text, "\uFEFF")
}

// packageScript walks one script in its package's folder, with args after its last word.
func (c *Invocation) packageScript(m manifest, name string, args []effect.Value) effect.Value {
	script, _ := m.Scripts[name].(string)
	t, at := c.Trace, c.inner()
	at.Dir = path.Dir(m.file)
	running := m.file + " " + script
	if script == "" || !t.Start(running) {
		return effect.Value{}
	}
	defer t.Finish(running)
	if !t.Spend(at, trace.Walking(len(script))) {
		return effect.Value{}
	}
	return Evaluate(t, at, effect.Literal(script), func(text effect.Value) effect.Value {
		if len(args) > 0 {
			text.Text += ` "$@"`
		}
		return c.Shell.Script(at, text, slices.Insert(args, 0, effect.Literal("sh")), c.Stdin)
	})
}
