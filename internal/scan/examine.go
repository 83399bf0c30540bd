package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/internal/scan/document"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

const (
	// maxPerRule bounds how often one rule is listed for one file and weight.
	maxPerRule = 3
	maxHits    = 500 // of one rule in one file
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
	hits   map[*rules.Rule]int
	// cutShort is set if a rule matched too often for each match to be weighed.
	cutShort bool
}

func newFile(name string, passages []document.Passage) *file {
	return &file{name: name, passages: passages, known: map[*cue]bool{}, hits: map[*rules.Rule]int{}}
}

// admits counts a hit, and reports whether it is to be weighed.
func (f *file) admits(hit score.Hit) bool {
	f.hits[hit.Rule]++
	admitted := f.hits[hit.Rule] <= maxHits
	f.cutShort = f.cutShort || !admitted
	return admitted
}

// traced is a piece of code and its effects.
type traced struct {
	*document.Passage
	effects []effect.Effect
}

// examine weighs what the rules find in a file, and reports whether it could weigh all of that.
func (e *examination) examine(name string, passages []document.Passage) bool {
	slices.SortStableFunc(passages, func(a, b document.Passage) int { return a.Line - b.Line })
	f := newFile(name, passages)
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
	return !f.cutShort
}

func (e *examination) weighFile(f *file) {
	for _, hit := range e.hits(e.matcher, f.words) {
		if p := f.spoken[hit.Effect]; f.admits(hit) {
			e.weigh(site{file: f, passage: p, line: p.Line, quote: hit.Match}, hit)
		}
	}
	for _, link := range f.words {
		if link.Verb == effect.Fetch && link.Tags.Has(document.Script) && !document.IsRemark(link.Span) {
			e.report.Hosts = e.listed(e.report.Hosts, link.Target)
		}
	}
	for _, t := range f.traces {
		e.takeStock(t)
		for _, hit := range e.hits(e.matcher, t.effects) {
			if f.admits(hit) {
				e.weigh(f.siteOf(t, hit.Effect), hit)
			}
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
		command = slices.Concat(words, []any{p.Text})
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
		isCopy := found.Verb == effect.Text || len(p.Run) > 0
		if isCopy && strings.HasSuffix(found.Target, p.Text) {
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
	at := site{file: newFile(name, nil), passage: &document.Passage{}, line: line}
	for _, hit := range e.hits(e.matcher, []effect.Effect{fact}) {
		e.weigh(at, hit)
	}
}
