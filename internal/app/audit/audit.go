// Package audit answers the owner's questions about the ledger: what happened
// and why, which rules interrupt most, and what other rules would have decided.
package audit

import (
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/config"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
)

// Filter picks records. Its zero value picks all.
type Filter struct {
	Agent        string
	Decision     verdict.Verdict
	Since, Until time.Time
}

// Keeps reports whether a record passes.
func (f *Filter) Keeps(entry ledger.Entry) bool {
	if !f.covers(entry.Time()) {
		return false
	}
	if f.Agent == "" && f.Decision == "" {
		return true
	}
	return f.matches(entry.Event())
}

func (f *Filter) covers(at time.Time) bool {
	if at.Before(f.Since) {
		return false
	}
	return f.Until.IsZero() || at.Before(f.Until)
}

func (f *Filter) matches(e *ledger.Event) bool {
	sameAgent := f.Agent == "" || f.Agent == e.Agent
	sameDecision := f.Decision == "" || f.Decision == e.Decision
	return sameAgent && sameDecision
}

// Narrow leaves out the files that were last written well before the filter's start.
func (f *Filter) Narrow(files []ledger.File) []ledger.File {
	const slack = time.Hour // a file system's clock may be coarse, or another machine's
	return slices.DeleteFunc(slices.Clone(files), func(file ledger.File) bool {
		info, err := os.Stat(file.Path)
		return err == nil && info.ModTime().Add(slack).Before(f.Since)
	})
}

// ParseTime reads a word such as today, an age such as 2h or 7d, a local date or time, or RFC 3339.
// A day stands for its first moment.
func ParseTime(text string, now time.Time) (time.Time, error) {
	switch strings.ToLower(norm.NFC.String(text)) {
	case "now", "지금":
		return now, nil
	case "today", "오늘":
		return startOfDay(now), nil
	case "yesterday", "어제":
		return startOfDay(now.AddDate(0, 0, -1)), nil
	}
	if age, err := config.ParseDuration(text); err == nil {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, minuteLayout, "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, i18n.Msg("log.bad_time", "value", text)
}

func startOfDay(t time.Time) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, t.Location())
}

// events calls visit with each record of the filter's period.
func events(files []ledger.File, f *Filter, visit func(ledger.Entry, *ledger.Event)) error {
	return ledger.Each(files, func(entry ledger.Entry) {
		if f.covers(entry.Time()) {
			visit(entry, entry.Event())
		}
	})
}

// decisions calls visit with each decision that passes the filter.
func decisions(files []ledger.File, f *Filter, visit func(ledger.Entry, *ledger.Event)) error {
	return events(files, f, func(entry ledger.Entry, e *ledger.Event) {
		if e.Kind == ledger.KindDecision && f.matches(e) {
			visit(entry, e)
		}
	})
}
