package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/rules"
)

const manifestName = "package.json"

// packageScripts is for npm and its like. It also walks the scripts of the
// nearest package.json that the table's "scripts" names, each with its pre and
// post script, so that putting a command there hides nothing.
func packageScripts(c *Call) effect.Value {
	c.parse()
	operands := c.values(rules.RoleText, rules.RoleGuess, rules.RoleCommand, rules.RoleCodeFile, rules.RoleArgs)
	outputs := []effect.Value{c.Perform()}
	// Installing a named package does not run the project's own scripts.
	if c.syntax.Scripts == "" || c.Tags.HasAny("no-scripts", effect.DryRun) || len(c.values(rules.RolePackage)) > 0 {
		return outputs[0]
	}
	file, scripts := c.manifest()
	for name := range strings.FieldsSeq(c.syntax.Scripts) {
		args := operands
		if name == "?" && len(args) > 0 {
			name, args = args[0].Text, args[1:]
		} else if name == "?" {
			name = "install" // as a bare yarn does
		}
		if strings.Contains(name, effect.Hole) && len(scripts) > 0 {
			c.Trace.Add(c.Site, effect.Opaque, c.Site.Span, nil)
		}
		outputs = append(outputs, c.packageScript(file, scripts["pre"+name], nil), c.packageScript(file, scripts[name], args), c.packageScript(file, scripts["post"+name], nil))
	}
	return effect.Unknown(effect.Join(outputs, "").From...)
}

// manifest returns the nearest package.json and its scripts. One that is not
// JSON has none, because the package manager stops at it.
func (c *Call) manifest() (file string, scripts map[string]string) {
	t := c.Trace
	dir, found := t.Nearest(c.Site, manifestName)
	if !found {
		return "", nil
	}
	file = path.Join(dir, manifestName)
	content, whole := t.Read(c.Site, effect.Literal(file)), true
	if content.File != "" {
		content.Text, whole = t.Load(c.Site, content.File)
	}
	var manifest struct {
		Scripts map[string]any `json:"scripts"`
	}
	if !whole || !content.Known() {
		t.Add(c.Site, effect.Opaque, file, nil)
	}
	if !t.Spend(c.Site, len(content.Text)/4) ||
		json.Unmarshal([]byte(strings.TrimPrefix(content.Text, "\uFEFF")), &manifest, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return file, nil
	}
	scripts = map[string]string{}
	for name, script := range manifest.Scripts {
		scripts[name], _ = script.(string)
	}
	return file, scripts
}

// packageScript walks one script in its package's folder, with args after its last word.
func (c *Call) packageScript(file, script string, args []effect.Value) effect.Value {
	t, at := c.Trace, c.inner()
	at.Dir = path.Dir(file)
	running := "running " + file + " " + script
	if _, again := t.Noted(running); again || script == "" || !t.Spend(at, 256+len(script)) {
		return effect.Value{}
	}
	t.Note(running, effect.Value{})
	defer t.Forget(running)
	return Evaluate(t, at, effect.Literal(script), func(text effect.Value) effect.Value {
		if len(args) > 0 {
			text.Text += ` "$@"`
		}
		return c.Shell.Script(at, text, slices.Insert(args, 0, effect.Literal("sh")), c.Stdin)
	})
}
