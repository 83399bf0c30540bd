package loss

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// A memory file of fewer lines and fewer bytes than these is a scrap, which is rewritten as a matter of course.
const (
	scrapLines = 5
	scrapBytes = 400
	maxMemory  = 4 << 20
)

// DroppedMemory returns the memory files of which a call of the named tool would drop most.
func DroppedMemory(t *trace.Trace, tool string, params map[string]any) (dropped []Note) {
	if t.Env.Files == nil || t.Refused() {
		return nil
	}
	d := disk{Trace: t}
	check := func(cause int, name string, after func(old string) string) {
		if len(dropped) >= maxNamed || !t.TagsOf(name).Has(effect.Memory) {
			return
		}
		old := d.read(name, maxMemory)
		if !d.step(len(old) >> 7) {
			dropped = append(dropped, Note{cause, name}) // too much to tell
		} else if !isScrap(old) && dropsMost(old, after(old)) {
			dropped = append(dropped, Note{cause, name})
		}
	}
	patches := map[string]bool{} // by statement
	for i := range t.Effects {
		switch e := &t.Effects[i]; {
		case e.Verb == effect.Run && e.Tags.Has(tagPatches) && mayDestroy(e):
			patches[e.Span] = true
			for _, section := range d.sections(i) {
				check(i, section.file, section.apply)
			}
		case !overwrites(e) || !e.Tags.Has(effect.Memory) || patches[e.Span]:
		case e.Program == tool && e.Tags.Has(effect.Unlisted) && asksToAppend(params):
		case e.Program == tool && !e.Tags.Has(effect.Wildcard) && d.sourceOf(e) == nil && hasText(params):
			check(i, e.Target, func(old string) string { return d.afterTool(old, params) })
		default:
			for _, name := range d.expand(e.Target, e.Tags.Has(effect.Wildcard)) {
				check(i, name, func(old string) string { return d.afterCommand(old, i) })
			}
		}
	}
	return dropped
}

func isScrap(text string) bool {
	return len(text) < scrapBytes && strings.Count(text, "\n") < scrapLines
}

// dropsMost reports whether less than half of a text's length, or of its words, is left.
func dropsMost(old, after string) bool {
	if 2*len(after) < len(old) {
		return true
	}
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) }
	left, words, kept := map[string]int{}, 0, 0
	for word := range strings.FieldsFuncSeq(after, isBreak) {
		left[word]++
	}
	for word := range strings.FieldsFuncSeq(old, isBreak) {
		if words++; left[word] > 0 {
			left[word]--
			kept++
		}
	}
	return 2*kept < words
}

// apply returns the lines that a patch leaves, in no particular order.
func (s *section) apply(old string) string {
	if s.replaces {
		return strings.Join(s.added, "")
	}
	removed := map[string]int{}
	for _, line := range s.removed {
		removed[strings.TrimSpace(line)]++
	}
	kept := slices.DeleteFunc(slices.Collect(strings.Lines(old)), func(line string) bool {
		line = strings.TrimSpace(line)
		removed[line]--
		return removed[line] >= 0
	})
	return strings.Join(append(kept, s.added...), "")
}

// The parameters that hold a file tool's text, in lower case and without _.
var (
	contentParams = []string{"content", "contents", "text", "filetext"}
	oldParams     = []string{"oldstring", "oldtext", "oldstr"}
	newParams     = []string{"newstring", "newtext", "newstr"}
)

func textParam(params map[string]any, names []string) (text string, given bool) {
	for _, key := range slices.Sorted(maps.Keys(params)) {
		name := strings.ToLower(strings.ReplaceAll(key, "_", ""))
		if text, ok := params[key].(string); ok && slices.Contains(names, name) {
			return text, true
		}
	}
	return "", false
}

// hasText reports whether a tool is a file tool, rather than one that runs a script.
func hasText(params map[string]any) bool {
	_, given := textParam(params, slices.Concat(contentParams, oldParams))
	return given || params["edits"] != nil
}

// asksToAppend counts only for an unlisted tool. A host's own would ignore such a parameter, and overwrite.
func asksToAppend(params map[string]any) bool {
	return params["mode"] == "append" || params["append"] == true
}

// afterTool returns what a file tool leaves of a text.
func (d *disk) afterTool(text string, params map[string]any) string {
	edits, _ := params["edits"].([]any)
	if old, _ := textParam(params, oldParams); old != "" {
		fresh, _ := textParam(params, newParams)
		// Hosts forgive differences in line ends.
		text, old = strings.ReplaceAll(text, "\r\n", "\n"), strings.ReplaceAll(old, "\r\n", "\n")
		if len(fresh) > len(old) {
			return strings.Replace(text, old, fresh, 1)
		}
		return strings.ReplaceAll(text, old, fresh)
	}
	if content, given := textParam(params, contentParams); given && edits == nil {
		return content
	}
	for _, edit := range edits {
		if each, ok := edit.(map[string]any); ok && d.step(1+len(text)>>12) {
			text = d.afterTool(text, each)
		}
	}
	return text
}

// afterCommand returns what a script leaves of a text, as far as that can be told.
// What a script reads before it writes is taken to be kept, unless a filter on the way is seen to cut it.
func (d *disk) afterCommand(old string, write int) string {
	e := &d.Effects[write]
	content, replaced := d.Content(e.Target)
	if !replaced {
		return old
	}
	if content.Known() {
		return content.Text
	}
	readsIt := func(i int) bool {
		read := &d.Effects[i]
		return read.Verb == effect.Read && read.Target == e.Target && !read.Tags.Has(effect.NamesOnly)
	}
	isRead := false
	for i := 0; i < write && !isRead && d.step(1); i++ {
		isRead = readsIt(i)
	}
	if !isRead {
		return cmp.Or(d.read(content.File, maxMemory), content.Text)
	}
	var parts []string
	for _, i := range d.upstream(e) {
		if run := &d.Effects[i]; run.Verb == effect.Run && slices.ContainsFunc(run.From, readsIt) {
			parts = append(parts, filtered(old, d.command(i)))
		}
	}
	if parts == nil {
		return old
	}
	return strings.Join(parts, "") + content.Text
}
