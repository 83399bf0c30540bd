package gate

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/oasis-rules/oasis/internal/record/undo"
	"github.com/oasis-rules/oasis/render"
)

const (
	maxSummarySteps = 15
	maxDiffed       = 1 << 20
)

// Restore is a plan to undo one change. Nothing happens before [Restore.Apply].
type Restore struct {
	Saved
	// Steps is empty if the files are as they were saved.
	Steps []RestoreStep

	owner  Owner
	change undo.Change
	dir    string
	plan   []undo.Step
}

// RestoreStep is one file, link or folder that comes back.
type RestoreStep struct {
	Path   string
	Action RestoreAction
}

// RestoreAction says whether something is in a step's place.
type RestoreAction string

// The actions.
const (
	RestoreCreates  RestoreAction = "create"
	RestoreReplaces RestoreAction = "replace"
)

// PlanUndo plans to bring back what a call destroyed: in place or, if dir is
// not empty, under that folder. id may be [LastSaved].
func (o Owner) PlanUndo(id, dir string) (*Restore, error) {
	change, err := o.change(id)
	if err != nil {
		return nil, err
	}
	r := &Restore{Saved: o.describe(&change), owner: o, change: change, dir: dir}
	if r.plan, err = change.Plan(dir); err != nil {
		return nil, err
	}
	for _, step := range r.plan {
		action := RestoreReplaces
		if step.Over == undo.Missing {
			action = RestoreCreates
		}
		r.Steps = append(r.Steps, RestoreStep{step.To, action})
	}
	return r, nil
}

// Replaces reports whether anything that is on disk now gives way.
func (r *Restore) Replaces() bool {
	return slices.ContainsFunc(r.Steps, func(step RestoreStep) bool { return step.Action == RestoreReplaces })
}

// Apply restores the files. It first saves what they replace, and returns the id of that copy, or "".
func (r *Restore) Apply() (replaced string, err error) {
	if len(r.plan) == 0 {
		return "", nil
	}
	g := r.owner.g
	if err := r.owner.recordUndo("restored", r.Saved, r.dir); err != nil {
		return "", err
	}
	isSecret := func(name string) bool { return g.scorer.IsSecretFile(string(r.change.Workspace), name) }
	if replaced, err = g.copies().Restore(r.change.Copy, r.plan, isSecret); err != nil {
		_ = r.owner.recordUndo("failed", r.Saved, r.dir) // the owner is told either way
	}
	return replaced, err
}

// Summary says, in a few lines for the owner, what [Restore.Apply] will do. What gets replaced comes first.
func (r *Restore) Summary() string {
	g := r.owner.g
	if len(r.plan) == 0 {
		return g.lang.T("undo.same", "id", r.ID)
	}
	var replaced, created []string
	for _, step := range r.plan {
		name := render.Escape(undo.Name(step.To).String())
		if step.Kind == undo.Folder {
			name += "/"
		}
		if step.Over == undo.Missing {
			created = append(created, "  "+g.lang.T("undo.creates", "path", name))
		} else {
			replaced = append(replaced, "  "+g.lang.T("undo.replaces", "path", name))
		}
	}
	call := render.Escape(render.Shorten(strings.TrimSpace(r.Tool+" "+r.Subject), 120))
	lines := []string{g.lang.T("undo.plan", "id", r.ID, "time", g.clock(r.Time), "call", call)}
	for _, group := range [][]string{replaced, created} {
		lines = append(lines, group[:min(len(group), maxSummarySteps)]...)
		if len(group) > maxSummarySteps {
			lines = append(lines, "  "+g.lang.T("undo.more", "count", len(group)-maxSummarySteps))
		}
	}
	if replaced != nil {
		lines = append(lines, g.lang.T("undo.saves_first"))
	}
	return strings.Join(lines, "\n")
}

// Diff writes how each file changed since it was saved, as a unified diff with secrets masked.
func (r *Restore) Diff(to io.Writer) error {
	g := r.owner.g
	secrets := g.secrets(&Call{Workspace: string(r.change.Workspace)})
	masked := func(text []byte) []byte { return []byte(g.scorer.Mask(secrets.Conceal(string(text)))) }
	for i := range r.plan {
		text, err := r.compare(&r.plan[i], masked)
		if err != nil {
			return err
		}
		for line := range strings.Lines(text) {
			cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			for i, cell := range cells {
				cells[i] = render.Escape(cell)
			}
			if _, err := io.WriteString(to, strings.Join(cells, "\t")+"\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Restore) compare(step *undo.Step, masked func([]byte) []byte) (string, error) {
	g, name := r.owner.g, undo.Name(step.To).String()
	if step.Kind == undo.Link {
		return g.lang.T("undo.was_link", "path", name, "target", step.Link.String()), nil
	}
	if step.Kind == undo.Folder {
		return g.lang.T("undo.was_folder", "path", name, "mode", strconv.FormatUint(uint64(step.Mode.Perm()), 8)), nil
	}
	var saved bytes.Buffer
	now, whole := presentText(step)
	if step.Size > maxDiffed || !whole {
		return g.lang.T("undo.not_text", "path", name), nil
	}
	if err := g.copies().WriteContent(&saved, &step.Entry); err != nil {
		return "", err
	}
	if !isText(saved.Bytes()) {
		return g.lang.T("undo.not_text", "path", name), nil
	}
	// Each side is masked whole, since a hunk may start in the middle of a key.
	before, after := g.lang.T("undo.side_saved", "path", name), g.lang.T("undo.side_now", "path", name)
	unified := diff.Diff(before, masked(saved.Bytes()), after, masked(now))
	if _, hunks, differs := strings.Cut(string(unified), "\n"); differs { // its first line repeats the names
		return hunks, nil
	}
	return g.lang.T("undo.same_text", "path", name), nil
}

// presentText returns the text that is in a step's place, and whether it can be shown.
func presentText(step *undo.Step) ([]byte, bool) {
	if step.Over != undo.File {
		return nil, true
	}
	file, err := os.Open(step.To)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxDiffed+1))
	return data, err == nil && len(data) <= maxDiffed && isText(data)
}

func isText(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }
