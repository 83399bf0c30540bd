package ledger

import (
	"os"
	"time"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

// Prunable returns the oldest files, as far as they were closed before a time,
// and the link that the next file has to them.
func (l *Ledger) Prunable(before time.Time) (old []File, link *Link, err error) {
	files, err := l.Files()
	for i := 1; i < len(files) && err == nil; i++ {
		var first *Record
		err = eachLine(files[i].Path, 0, func(l line) bool {
			first, _ = Parse(l.text) // a file that starts torn closes none
			return false
		})
		if first != nil && first.Time().Before(before) && first.Event().Kind == KindContinuation {
			old, link = files[:i], first.Event().Link
		}
	}
	return old, link, err
}

// Prune removes the files that were closed before a time. A signed checkpoint
// is written first, so that the rest still verifies. It refuses a ledger with
// violations, whose evidence it would destroy.
func (l *Ledger) Prune(s signer.Signer, before time.Time) ([]File, error) {
	old, link, err := l.Prunable(before)
	if err != nil || old == nil {
		return nil, err
	}
	verifier := Verifier{Whole: true}
	if head := l.Head(); head != "" {
		verifier.Heads = []string{head}
	}
	files, err := l.Files()
	if err != nil {
		return nil, err
	}
	if report, err := verifier.Verify(files); err != nil {
		return nil, err
	} else if report.Count > 0 {
		return nil, i18n.Msg("ledger.prune_unverified")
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
