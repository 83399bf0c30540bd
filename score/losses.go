package score

import (
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/loss"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// Loss is a file, link or folder that a call may delete or overwrite, and that undo should save.
// A folder stands for itself, without what it holds.
type Loss struct {
	Path string // absolute, with no link on the way to it
	// Unsure is set if the call may leave it alone, and IfGone if it can then only delete it.
	IfGone, Unsure bool
}

// findLosses sets what the call would lose, and adds a text effect for each loss that a rule may ask about.
func findLosses(t *trace.Trace, ctx *Context, result *Result) {
	if ctx.Past {
		return
	}
	usedDisk := t.UsedDisk
	var report loss.Report
	if !ctx.NoUndo {
		report = loss.Find(t, result.Tool, ctx.ScoreOnly)
	}
	dropped := loss.DroppedMemory(t, result.Tool, result.Params)
	t.UsedDisk = usedDisk // what is saved does not shape the score
	for _, file := range report.Files {
		result.Losses = append(result.Losses, Loss(file))
	}
	if report.TooMuch != nil {
		noteLosses(t, effect.Unsaved, *report.TooMuch)
	}
	noteLosses(t, effect.LostSecret, report.Secrets...)
	noteLosses(t, effect.DroppedMemory, append(dropped, report.Memories...)...)
}

func noteLosses(t *trace.Trace, tag string, notes ...loss.Note) {
	for _, note := range notes {
		cause := &t.Effects[note.Effect]
		t.Add(trace.Site{Program: cause.Program, Span: cause.Span}, effect.Text, note.About, nil, tag)
		t.UsedDisk = true
	}
}

// SavingFailed scores the call again, now that its losses could not be saved for the given reason.
func (r *Result) SavingFailed(reason string) error {
	r.trace.Add(trace.Site{}, effect.Text, reason, nil, effect.Unsaved)
	r.Effects, r.UsedDisk = r.trace.Effects, true
	findings, err := r.scorer.matcher.findings(r.trace, r.Effects)
	for _, f := range findings {
		r.Add(f)
	}
	return err
}

// IsSecretFile reports whether an absolute path names a secret file.
func (s *Scorer) IsSecretFile(workspace, name string) bool {
	return s.trace(workspace, &Context{}).TagsOf(name).Has(effect.Secret)
}
