package audit

import (
	"html"
	"strings"

	"github.com/oasis-rules/oasis/render"
)

// markup is HTML. A string gets into it only through [text] or as an attribute's value, both of which escape it.
// html/template would do the same, at a cost in start-up time for every hook.
type markup string

// attrs is pairs of an attribute's name and its value.
type attrs []string

func text(s string) markup { return markup(html.EscapeString(render.Escape(s))) }

func tag(name string, attributes attrs, children ...markup) markup {
	var b strings.Builder
	b.WriteString("<" + name)
	for ; len(attributes) >= 2; attributes = attributes[2:] {
		b.WriteString(" " + attributes[0] + `="` + string(text(attributes[1])) + `"`)
	}
	b.WriteString(">")
	for _, child := range children {
		b.WriteString(string(child))
	}
	b.WriteString("</" + name + ">")
	return markup(b.String())
}

// el makes an element from its name and classes, as in "li.call.exposed".
func el(selector string, children ...markup) markup {
	name, classes, ok := strings.Cut(selector, ".")
	if !ok {
		return tag(name, nil, children...)
	}
	return tag(name, attrs{"class", strings.ReplaceAll(classes, ".", " ")}, children...)
}

// filled is [el] for a text, and nothing if that is empty.
func filled(selector, s string) markup {
	if s == "" {
		return ""
	}
	return el(selector, text(s))
}
