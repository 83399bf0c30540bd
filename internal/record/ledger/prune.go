package ledger

import (
	"os"
	"time"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

// Pruning is how the files stand to a time.
type Pruning struct {
	// Old has the first files, as far as all their records are from before it.
	Old []File
	// Mixed is the next file, if it has records from both sides. No file is ever rewritten, so it stays.
	Mixed *File
}

// IsEmpty reports whether no record is that old.
func (p Pruning) IsEmpty() bool { return p.Old == nil && p.Mixed == nil }

// Prunable says what [Ledger.Prune] would remove.
func (l *Ledger) Prunable(before time.Time) (Pruning, error) {
	files, err := l.Files()
	if err != nil {
		return Pruning{}, err
	}
	return divide(files, before)
}

func divide(files []File, before time.Time) (p Pruning, err error) {
	for i, file := range files {
		hasOld, hasNew := false, false
		err := Each(files[i:i+1], func(e Entry) {
			isOld := e.Time().Before(before)
			hasOld, hasNew = hasOld || isOld, hasNew || !isOld
		})
		if hasOld && hasNew {
			p.Mixed = &file
		}
		if hasNew || err != nil {
			return p, err
		}
		p.Old = files[:i+1]
	}
	return p, nil
}

// Prune removes the files that hold only records from before a time. If the
// open file has such a record it is closed first, so that this pruning or a
// later one can take it. A signed checkpoint lets the rest still verify. It
// refuses a ledger with violations, whose evidence it would destroy.
func (l *Ledger) Prune(s signer.Signer, before time.Time) (Pruning, error) {
	head := l.Head() // before the files, which may grow meanwhile
	files, err := l.Files()
	if err != nil {
		return Pruning{}, err
	}
	p, err := divide(files, before)
	if err != nil || p.IsEmpty() {
		return p, err
	}
	if err := checkWhole(files, head); err != nil {
		return p, err
	}
	if open := files[len(files)-1]; p.reaches(open) {
		if _, err := l.appendLocked(s, true, nil); err != nil {
			return p, err
		}
		// A hook may have added to it before it was closed.
		if p, err = divide(files, before); err != nil {
			return p, err
		}
	}
	p.Old, err = l.remove(s, p.Old)
	return p, err
}

func (p Pruning) reaches(file File) bool {
	if p.Mixed != nil {
		return *p.Mixed == file
	}
	return p.Old[len(p.Old)-1] == file
}

func checkWhole(files []File, head string) error {
	verifier := Verifier{Whole: true}
	if head != "" {
		verifier.Heads = []string{head}
	}
	report, err := verifier.Verify(files)
	if err == nil && report.Count > 0 {
		return i18n.Msg("ledger.prune_unverified")
	}
	return err
}

// remove deletes as many of the first files as a later file's first record continues from, and returns them.
func (l *Ledger) remove(s signer.Signer, old []File) ([]File, error) {
	var link *Link
	for len(old) > 0 {
		if link = linkOf(l.path(old[len(old)-1].Number + 1)); link != nil {
			break
		}
		old = old[:len(old)-1]
	}
	if link == nil {
		return nil, nil
	}
	if _, err := l.Append(s, &Event{Kind: KindCheckpoint, Link: link}); err != nil {
		return nil, err
	}
	for _, file := range old {
		if err := os.Remove(file.Path); err != nil {
			return nil, err
		}
	}
	return old, nil
}

// linkOf returns what a file continues from, or nil if it is absent or starts torn.
func linkOf(path string) (link *Link) {
	_ = eachLine(path, 0, func(l line) bool {
		if first, err := Parse(l.text); err == nil && first.Event().Kind == KindContinuation {
			link = first.Event().Link
		}
		return false
	})
	return link
}
