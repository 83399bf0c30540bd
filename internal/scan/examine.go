package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/internal/scan/document"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

const (
	// maxPerRule bounds how often one rule is listed for one file and weight.
	maxPerRule = 3
	maxQuoted  = 120
)

// examination gathers what is found in one subject. Each file is matched as it is
// read, and only what waits on a cue in the skill's other scripts is kept for later.
type examination struct {
	*Scanner
	report  Report
	text    int           // how much has been read
	summary string        // the skill's front matter
	scripts map[*cue]bool // the cues that hold in one of its scripts
	waiting []waitingFinding
	counts  map[tally]int
	manual  string // its SKILL.md, in lower case
}

// tally is what findings are counted by.
type tally struct {
	rule, file string
	weight     Verdict
}

// waitingFinding counts if the rest of its rule's context holds in the skill's scripts.
type waitingFinding struct {
	Finding
	context [][]string
}

func (s *Scanner) newExamination(report Report) *examination {
	return &examination{Scanner: s, report: report, scripts: map[*cue]bool{}, counts: map[tally]int{}}
}

func (e *examination) fail(err error) { e.report.Err = cmp.Or(e.report.Err, err) }

// file is the passages of one file, and their effects.
type file struct {
	name     string
	passages []document.Passage
	// words has a text effect for each sentence and line and a fetch for each URL, and spoken the passage of each.
	words  []effect.Effect
	spoken []*document.Passage
	traces []traced
	known  map[*cue]bool // of the cues that are looked for in the whole file
}

// traced is a piece of code and its effects.
type traced struct {
	*document.Passage
	effects []effect.Effect
}

func (e *examination) examine(name string, passages []document.Passage) {
	slices.SortStableFunc(passages, func(a, b document.Passage) int { return a.Line - b.Line })
	f := &file{name: name, passages: passages, known: map[*cue]bool{}}
	f.words = make([]effect.Effect, 0, len(passages))
	for i := range passages {
		p := &passages[i]
		if p.Run != nil {
			f.traces = append(f.traces, traced{p, e.trace(p)})
			continue
		}
		f.words = append(f.words, effect.Effect{Verb: effect.Text, Target: p.Text, Span: p.Text, Tags: p.Tags})
		f.words = append(f.words, e.links(p)...)
		for len(f.spoken) < len(f.words) {
			f.spoken = append(f.spoken, p)
		}
		if p.Tags.Has(document.Summary) && len(e.summary) < 4096 {
			e.summary += p.Text + "\n"
		}
	}
	e.weighFile(f)
}

func (e *examination) weighFile(f *file) {
	for _, hit := range e.hits(e.matcher, f.words) {
		e.weigh(site{file: f, passage: f.spoken[hit.Effect], line: f.spoken[hit.Effect].Line, quote: hit.Match}, hit)
	}
	for _, link := range f.words {
		if link.Verb == effect.Fetch && link.Tags.Has(document.Script) && !document.IsRemark(link.Span) {
			e.report.Hosts = e.listed(e.report.Hosts, link.Target)
		}
	}
	for _, t := range f.traces {
		e.takeStock(t)
		for _, hit := range e.hits(e.matcher, t.effects) {
			e.weigh(f.siteOf(t, hit.Effect), hit)
		}
	}
	if slices.ContainsFunc(f.passages, func(p document.Passage) bool { return p.Tags.Has(document.Script) }) {
		e.noteScript(f)
	}
}

// trace returns the effects of a piece of code, tagged with where it stands.
func (e *examination) trace(p *document.Passage) []effect.Effect {
	var command any = p.Text
	if len(p.Run) > 0 {
		var words []any
		for _, word := range p.Run {
			words = append(words, word)
		}
		command = append(words, p.Text)
	}
	call := score.Input{Tool: "exec", Params: map[string]any{"command": command}, Dir: imaginedWorkspace}
	result, err := e.tracer.Score(call, score.Context{})
	if err != nil {
		e.fail(err)
	}
	tags := p.Tags.Without(document.Prose)
	for i := range result.Effects {
		found := &result.Effects[i]
		found.Tags = found.Tags.With(tags...)
		e.tagHost(found)
		if strings.HasSuffix(found.Target, p.Text) && (found.Verb == effect.Text || len(p.Run) > 0) {
			found.Target = "" // its lines are searched one by one
		}
	}
	e.tagStrayKeys(result.Effects)
	return result.Effects
}

func (e *examination) hits(scorer *score.Scorer, effects []effect.Effect) []score.Hit {
	hits, err := scorer.Hits(imaginedWorkspace, effects)
	if err != nil {
		e.fail(err)
	}
	return hits
}

// unread notes a file that was not read. Its tags tell the rules why that matters.
func (e *examination) unread(name string, tags ...string) {
	e.report.Unread = e.listed(e.report.Unread, name)
	e.state(name, 1, effect.Effect{Verb: effect.Opaque, Target: name, Tags: tags})
}

func (e *examination) linkOut(name, target string) {
	e.report.Unread = e.listed(e.report.Unread, name)
	e.state(name, 1, effect.Effect{Verb: effect.Opaque, Target: target, Tags: effect.Tags{linksOut}})
}

// state weighs an effect that comes from no code.
func (e *examination) state(name string, line int, fact effect.Effect) {
	at := site{file: &file{name: name, known: map[*cue]bool{}}, passage: &document.Passage{}, line: line}
	for _, hit := range e.hits(e.matcher, []effect.Effect{fact}) {
		e.weigh(at, hit)
	}
}

// weigh turns a hit into a finding, unless its circumstances make it ordinary.
func (e *examination) weigh(at site, hit score.Hit) {
	rule := hit.Rule
	e.weighAs(weightOf(rule), rule.Context, at, hit)
	if rule.DangerIf != nil {
		e.weighAs(Danger, slices.Concat(rule.Context, rule.DangerIf), at, hit)
	}
}

func (e *examination) weighAs(weight Verdict, context []string, at site, hit score.Hit) {
	rule := hit.Rule
	if at.passage.Hidden() && rule.Kind == rules.KindInjection {
		weight = Danger
	}
	if e.counts[tally{rule.ID, at.file.name, weight}] >= 2*maxPerRule {
		return
	}
	open, holds := e.contextHolds(at, context)
	if !holds {
		return
	}
	weight = e.lowered(weight, at)
	count := tally{rule.ID, at.file.name, weight}
	if weight == Clean || e.counts[count] >= 2*maxPerRule {
		return
	}
	e.counts[count]++
	e.waiting = append(e.waiting, waitingFinding{context: open, Finding: Finding{
		Rule: rule.ID, Weight: weight, File: at.file.name, Line: at.line, Match: e.quote(at.passage, hit.Match),
		Text: rule.Text, Advice: rule.Advice,
	}})
}

// quote returns a part of a passage as it may be shown. A secret is known by
// the words around it, so a part that masking would change is not shown alone.
func (e *examination) quote(p *document.Passage, part string) string {
	if strings.Contains(p.Text, part) {
		if masked := e.masker.Mask(p.Text); !strings.Contains(masked, part) {
			part = masked
		}
	}
	return e.shown(part)
}

func (e *examination) shown(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, effect.Hole, "…"), imaginedWorkspace+"/", "")
	text = e.masker.Mask(strings.ReplaceAll(text, imaginedHome, "~"))
	return render.Shorten(render.Escape(text), maxQuoted)
}

// conclude settles the findings and returns the report.
func (e *examination) conclude() Report {
	r := &e.report
	var found []Finding
	for _, f := range e.waiting {
		if e.holdsInScripts(f.context) {
			found = append(found, f.Finding)
		}
	}
	r.Findings, r.Verdict, r.Name = e.distinct(found), Clean, e.shown(r.Name)
	for i := range r.Findings {
		r.Findings[i].File = e.masker.Mask(r.Findings[i].File)
	}
	for _, names := range [][]string{r.Hosts, r.Keys, r.Files, r.Acts, r.Unread} {
		slices.Sort(names)
	}
	r.Accepted = r.Err == nil && r.Digest != "" && slices.Contains(e.accepted, r.Digest)
	switch {
	case r.Accepted:
	case len(r.Findings) > 0:
		r.Verdict = r.Findings[0].Weight
	case r.Err != nil:
		r.Verdict = Review
	}
	return *r
}

// distinct sorts findings, worst first, and leaves out those that repeat or that another on their line covers.
func (e *examination) distinct(found []Finding) (kept []Finding) {
	slices.SortStableFunc(found, func(a, b Finding) int {
		return cmp.Or(b.Weight.Rank()-a.Weight.Rank(), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	type place struct {
		rule, file string
		line       int
	}
	covered, seen, count := map[place]int{}, map[place]bool{}, map[place]int{}
	for _, f := range found {
		for _, id := range e.set.Rule(f.Rule).Covers {
			at := place{id, f.File, f.Line}
			covered[at] = max(covered[at], f.Weight.Rank())
		}
	}
	for _, f := range found {
		at, inFile := place{f.Rule, f.File, f.Line}, place{f.Rule, f.File, 0}
		if !seen[at] && covered[at] < f.Weight.Rank() && count[inFile] < maxPerRule {
			seen[at], kept = true, append(kept, f)
			count[inFile]++
		}
	}
	return kept
}
