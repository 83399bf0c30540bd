// Package render turns the ruleset into OASIS.md, and a decision into a prompt.
// It reads the same rules as package score, so the text cannot drift from what
// is enforced.
package render

import (
	"maps"
	"slices"
	"strings"
	"text/template"
	"unicode/utf8"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/templates"
)

// MaxShort is the most characters in the short form.
const MaxShort = 3000

// Options says for whom the rules are written.
type Options struct {
	Lang    i18n.Lang
	Profile rules.Profile
	// Enforced is set where a hook asks, so that the model must not ask as well.
	Enforced bool
	// Standalone is set where no OASIS.md lies beside the short form.
	Standalone bool
}

type row struct {
	Score                 rules.Score
	Text, Example, Advice string
}

// page is what the templates see. Its strings are already Markdown.
type page struct {
	Options
	Rules, Rows               []row
	ReadTools, ExecuteTools   string
	Domains, Variables, Files string
	Approve, Decline          string
	Limits, Sample, Hash      string
}

func newPage(set *rules.Set, o Options) *page {
	p := &page{Options: o, Hash: set.Hash(), Approve: codeList(i18n.ApproveWords), Decline: codeList(i18n.DeclineWords)}
	if profile := o.Profile; profile.NoShell || profile.NoCredentials || len(profile.Paths.Allow)+len(profile.Domains.Allow)+len(profile.Tools.Allow) > 0 {
		p.Limits = Literal(Shorten(profile.Text.In(o.Lang), 200))
	}
	return p
}

func (p *page) execute(name string) string {
	var out strings.Builder
	layout := template.Must(template.New("").Funcs(template.FuncMap{"t": p.Lang.T}).Parse(templates.Document))
	if err := layout.ExecuteTemplate(&out, name, p); err != nil {
		panic(err) // the template is embedded, and every test of this package runs it
	}
	return out.String()
}

// Document returns OASIS.md.
func Document(set *rules.Set, o Options) string {
	p := newPage(set, o)
	for i := range set.Rules {
		if r := &set.Rules[i]; r.Score > 0 {
			p.Rules = append(p.Rules, row{r.Score, Literal(r.Text.In(o.Lang)), strings.ReplaceAll(example(r), "|", `\|`), Literal(r.Advice.In(o.Lang))})
		}
	}
	byClass := map[rules.Class][]string{}
	for name, tool := range set.Tools.All() {
		if !tool.Tags.Has(effect.Housekeeping) {
			byClass[tool.Class] = append(byClass[tool.Class], name)
		}
	}
	p.ReadTools, p.ExecuteTools = codeList(byClass[rules.ClassRead]), codeList(byClass[rules.ClassExecute])
	p.Domains = codeList(tagged(set.Domains, "suspicious", "drop-box"))
	p.Variables, p.Files = codeList(tagged(set.Variables, effect.Secret)), codeList(tagged(set.Paths, effect.Secret))
	sample := Prompt{Lang: o.Lang, Asks: true, Tool: "exec", Command: true, Subject: "curl https://example.com/", Score: rules.Notable}
	sample.Findings = []Finding{{Text: o.Lang.T("doc.sample_finding")}}
	p.Sample = sample.Text(Style{})
	return p.execute("full")
}

// tagged returns the entries of the lists that give one of the tags.
func tagged(lists map[string]rules.List, tags ...string) (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if lists[name].Tags.HasAny(tags...) {
			entries = append(entries, lists[name].Match...)
		}
	}
	return entries
}

// Short returns the form of at most [MaxShort] characters. Every score has a
// row; the user's own rules come first, then the headline ones, then as many
// others as fit.
func Short(set *rules.Set, o Options) string {
	var own, headline, others []*rules.Rule
	for i := range set.Rules {
		switch r := &set.Rules[i]; {
		case r.Score == 0:
		case !r.Builtin:
			own = append(own, r)
		case r.Headline:
			headline = append(headline, r)
		case r.Kind == "":
			others = append(others, r)
		}
	}
	var leaders, rest []*rules.Rule
	for _, r := range slices.Concat(headline, own, others) {
		if !slices.ContainsFunc(leaders, func(leader *rules.Rule) bool { return leader.Score == r.Score }) {
			leaders = append(leaders, r)
		} else if r.Builtin && r.Headline {
			rest = append(rest, r)
		}
	}
	own = slices.DeleteFunc(own, func(r *rules.Rule) bool { return slices.Contains(leaders, r) })
	others = slices.DeleteFunc(others, func(r *rules.Rule) bool { return slices.Contains(leaders, r) })
	// Taking the others in turns by score keeps one row from using up the room.
	turn, seen := map[*rules.Rule]int{}, map[rules.Score]int{}
	for _, r := range others {
		turn[r] = seen[r.Score]
		seen[r.Score]++
	}
	slices.SortStableFunc(others, func(a, b *rules.Rule) int { return turn[a] - turn[b] })

	p := newPage(set, o)
	room := MaxShort - utf8.RuneCountInString(p.execute("short"))
	items := map[rules.Score][]string{}
	for _, r := range slices.Concat(leaders, own, rest, others) {
		item := Literal(Shorten(r.Text.In(o.Lang), 120))
		if shown := example(r); shown != "" && (r.Headline || !r.Builtin || items[r.Score] == nil) {
			item += " (" + shown + ")"
		}
		size := utf8.RuneCountInString(item + "; ")
		if items[r.Score] == nil {
			size += len("- **** " + r.Score.String())
		}
		if size <= room {
			items[r.Score], room = append(items[r.Score], item), room-size
		}
	}
	for _, score := range slices.Backward(slices.Sorted(maps.Keys(items))) {
		p.Rows = append(p.Rows, row{Score: score, Text: strings.Join(items[score], "; ")})
	}
	return p.execute("short")
}

// example returns a rule's first hit as a code span.
func example(r *rules.Rule) string {
	if len(r.Hits) == 0 {
		return ""
	}
	return Code(Shorten(strings.TrimPrefix(strings.TrimPrefix(r.Hits[0], "@text "), "@"), 100))
}
