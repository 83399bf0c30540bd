package gate

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/record/undo"
	"github.com/oasis-rules/oasis/internal/verdict"
	"github.com/oasis-rules/oasis/render"
)

// maxSaveTime leaves a hook time to answer.
const maxSaveTime = 4 * time.Second

// LastSaved stands for the id of the newest change in [Owner.Saved].
const LastSaved = "last"

func (g *Gate) copies() *undo.Store { return undo.Open(g.home) }

// save copies what the call would destroy. A call that asks may be approved, so it is saved too.
// If that fails, the call is ruled on again as one that cannot be undone.
func (g *Gate) save(j *judgement) (err error) {
	if len(j.result.Losses) == 0 || j.ruling.Verdict == verdict.Block || g.options.Unrecorded {
		return nil
	}
	items := make([]undo.Item, len(j.result.Losses))
	for i, loss := range j.result.Losses {
		items[i] = undo.Item(loss)
	}
	call := undo.Call{
		Host: render.Shorten(j.Host, 120), Agent: render.Shorten(j.Agent, 120),
		Tool: render.Shorten(j.result.Tool, 120), Subject: j.stored().Subject,
		Workspace: undo.Name(j.result.Resolve("/", j.Workspace)),
	}
	ctx, cancel := context.WithTimeout(context.Background(), maxSaveTime)
	defer cancel()
	if j.saved, err = g.copies().Save(ctx, call, items); err == nil {
		return nil
	}
	if err := j.result.SavingFailed(g.lang.Error(err)); err != nil {
		return err
	}
	j.redacted, j.approval = nil, nil
	return g.run(j, (*Gate).rule, (*Gate).settle)
}

// savedUntilResult returns the call's copy if its result is its end. A command or a server may go on after answering.
func (j *judgement) savedUntilResult() string {
	if j.result.Known && !j.result.Tags.Has(effect.Shell) {
		return j.saved
	}
	return ""
}

// dropUnused drops the copy of a call that is over and changed nothing.
// One that stays is left out of the list all the same.
func (g *Gate) dropUnused(id string) { _ = g.copies().DropUnused(id) }

// Saved is a change that can be undone.
type Saved struct {
	ID   string
	Time time.Time
	// Host, Agent, Tool and Subject describe the call. Where a restore replaced the files, only Subject does.
	Host, Agent, Tool, Subject string
	// Lost is each file, link and folder that would come back, and Paths those of them that no other holds.
	Lost, Paths []string
	// Files and Bytes measure what is lost, without its folders.
	Files int
	Bytes int64
}

// Saved returns the changes that can be undone, newest first. A call that changed nothing is not among them.
func (o Owner) Saved() ([]Saved, error) {
	changes, err := o.changes()
	list := make([]Saved, len(changes))
	for i := range changes {
		list[i] = o.describe(&changes[i])
	}
	return list, err
}

func (o Owner) changes() ([]undo.Change, error) {
	if !o.g.options.Unrecorded {
		ctx, cancel := context.WithTimeout(context.Background(), maxSaveTime)
		defer cancel()
		_ = o.g.copies().Expire(ctx) // what is too old is not listed either way
	}
	return o.g.copies().Changes()
}

func (o Owner) change(id string) (undo.Change, error) {
	if id != LastSaved {
		return o.changeByID(id)
	}
	changes, err := o.changes()
	if err != nil {
		return undo.Change{}, err
	}
	if len(changes) == 0 {
		return undo.Change{}, i18n.Msg("undo.none")
	}
	return changes[0], nil
}

// changeByID takes the id of a copy or of its call's record, since the log shows both.
func (o Owner) changeByID(id string) (undo.Change, error) {
	change, err := o.g.copies().Change(id)
	if err == nil {
		return change, nil
	}
	files, _ := o.g.ledger.Files() // without them no record is found
	if e := findEvent(files, id); e != nil && e.Undo != "" {
		return o.g.copies().Change(e.Undo)
	}
	return undo.Change{}, err
}

func (o Owner) describe(c *undo.Change) Saved {
	saved := Saved{ID: c.ID, Time: c.Time, Host: c.Host, Agent: c.Agent, Tool: c.Tool, Subject: c.Subject}
	if c.Undid != "" {
		saved.Subject = o.g.lang.T("undo.replaced_by", "id", c.Undid)
	}
	folders := map[string]bool{}
	for _, e := range c.Lost {
		name := string(e.Path)
		saved.Lost = append(saved.Lost, name)
		if !folders[filepath.Dir(name)] {
			saved.Paths = append(saved.Paths, name)
		}
		if folders[name] = e.Kind == undo.Folder; !folders[name] {
			saved.Files++
			saved.Bytes += e.Size
		}
	}
	return saved
}

// ForgetSaved drops a copy for good and returns its id. id may be [LastSaved].
func (o Owner) ForgetSaved(id string) (string, error) {
	change, err := o.change(id)
	if err != nil {
		return "", err
	}
	if err := o.recordUndo("forgotten", o.describe(&change), ""); err != nil {
		return "", err
	}
	return change.ID, o.g.copies().Forget(change.ID)
}

func (o Owner) recordUndo(what string, saved Saved, dir string) error {
	paths := slices.Clone(saved.Paths[:min(len(saved.Paths), 5)])
	for i, name := range paths {
		paths[i] = undo.Name(name).String()
	}
	_, err := o.g.write(&ledger.Event{
		Kind: ledger.KindUndo, What: what, Undo: saved.ID, Agent: saved.Agent,
		Target: render.Shorten(o.g.scorer.Mask(strings.Join(paths, ", ")), 400),
		Dir:    render.Shorten(undo.Name(dir).String(), 200),
	})
	return err
}
