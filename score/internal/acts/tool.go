package acts

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// Tool is a tool call.
type Tool struct {
	Name   string
	Params map[string]any
	// Listed is set if the table of tools describes it, so that its name is not guessed at.
	Listed bool
	// Recipients is the values that its table gives that role.
	Recipients []string
}

// maxNesting is how deep in a call's parameters an act's are looked for.
const maxNesting = 12

// OfTool reads a tool call. It returns nil for a tool that is no service's.
func OfTool(t *trace.Trace, tool Tool) *Call {
	whole := strings.ToLower(tool.Name)
	server, name := splitServer(tool.Name)
	byName := !tool.Listed || len(server) > 0
	if !byName && len(tool.Recipients) == 0 && !t.Rules.Services.Has(whole) {
		return nil
	}
	c := newCall(t, inTool, whole, whole[:max(strings.LastIndex(whole, "__"), 0)])
	if !c.hasEntry() && byName {
		c = newCall(t, inTool, slices.Concat(server, name[:min(len(name), 1)])...)
		c.borrowed = true
	}
	c.context, c.recipients, c.described = server, tool.Recipients, len(tool.Recipients) > 0
	c.addValue("", "", tool.Params, 0)

	if t.Rules.Service(whole) == nil {
		c.operands = []operand{{text: strings.Join(c.withoutService(name), "_")}}
	}
	selectors := c.values(rules.MeansSelector)
	for _, selector := range selectors {
		c.operands = append(c.operands, operand{text: selector, after: "selector"})
	}
	if c.lookUp(); c.outcome == nil && byName {
		c.readToolName(name, selectors)
	}
	c.settle()
	return c
}

// splitServer returns the words of the server's name and of the tool's own, as in mcp__mail__send.
func splitServer(name string) (server, own []string) {
	i := strings.LastIndex(name, "__")
	if i < 0 {
		return nil, rules.SplitName(name)
	}
	return rules.SplitName(name[:i]), rules.SplitName(name[i:])
}

// withoutService drops the service's name where a tool's repeats it, as slack_post_message does.
func (c *Call) withoutService(name []string) []string {
	if len(name) > 1 && c.trace.Rules.Service(name[0]) == c.service {
		return name[1:]
	}
	return name
}

// readToolName reads the name and then, since they can add an act but not excuse one, the selectors.
func (c *Call) readToolName(name, selectors []string) {
	c.outcome = c.readName(name)
	c.context = slices.Concat(c.context, name)
	for _, selector := range selectors[:min(len(selectors), maxSkipped)] {
		if c.kind() != "" || c.outcome.Has(rules.OutcomeReads) {
			return
		}
		if isName(selector) {
			c.outcome = c.readName(rules.SplitName(selector))
		}
	}
}

// addValue flattens a parameter. outer is the meaning of the object or list that holds it.
func (c *Call) addValue(name string, outer rules.Meaning, value any, depth int) {
	meaning := c.meaningWithin(name, outer, depth)
	add := func(text string) { c.params = append(c.params, param{rules.ParamKey(name), meaning, text}) }
	switch v := value.(type) {
	case string:
		var nested any
		if isJSON(v) && depth < maxNesting && json.Unmarshal([]byte(v), &nested) == nil {
			c.addValue(name, outer, nested, depth+1)
		} else {
			add(v)
		}
	case bool:
		if meaning != rules.MeansDryRun {
			meaning = rules.MeansSwitch
		}
		add(strconv.FormatBool(v))
	case float64:
		add(strconv.FormatFloat(v, 'f', -1, 64))
	case []any:
		for _, item := range v {
			c.addValue(name, outer, item, depth)
		}
	case map[string]any:
		c.addObject(meaning, v, depth)
	}
}

func (c *Call) addObject(meaning rules.Meaning, object map[string]any, depth int) {
	if depth > maxNesting {
		c.params = append(c.params, param{meaning: rules.MeansRecipient, value: effect.Hole})
		return
	}
	before := len(c.params)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		c.addValue(name, meaning, object[name], depth+1)
	}
	// An object that stands for a person, in a shape that is not understood, is still a person.
	namesPerson := func(p param) bool { return isPerson(p.meaning) }
	if isPerson(meaning) && len(object) > 0 && !slices.ContainsFunc(c.params[before:], namesPerson) {
		c.params = append(c.params, param{meaning: meaning, value: effect.Hole})
	}
}

// meaningWithin keeps a guest's email a guest's, and lets only the call's own parameters make it a dry run.
func (c *Call) meaningWithin(name string, outer rules.Meaning, depth int) rules.Meaning {
	own := c.service.Meaning(name)
	switch {
	case own == rules.MeansDryRun && depth > 1:
		return ""
	case outer == rules.MeansSender:
		return outer
	case isPerson(outer) && (own == rules.MeansRecipient || name == "id"):
		return outer
	case outer == rules.MeansFile && own != rules.MeansURL:
		return ""
	}
	return own
}

func isPerson(meaning rules.Meaning) bool {
	return meaning == rules.MeansRecipient || meaning == rules.MeansGuest
}

func isJSON(text string) bool { return strings.HasPrefix(text, "{") || strings.HasPrefix(text, `["`) }
