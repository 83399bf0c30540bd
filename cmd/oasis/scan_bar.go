package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// scanBar shows on a terminal how much of a scan is done.
type scanBar struct {
	out     io.Writer
	label   string
	total   int
	percent int
}

func (a *app) newScanBar(total int) *scanBar {
	bar := &scanBar{out: io.Discard, label: a.t("scan.progress"), total: total, percent: -1}
	if isTerminal(a.err) && os.Getenv("TERM") != "dumb" {
		bar.out = a.err
	}
	bar.show(0)
	return bar
}

func (b *scanBar) show(done int) {
	const cells = 20
	percent := 100 * done / max(b.total, 1)
	if percent == b.percent {
		return
	}
	b.percent = percent
	filled := cells * percent / 100
	cellsShown := strings.Repeat("█", filled) + strings.Repeat("░", cells-filled)
	fmt.Fprintf(b.out, "\r%s %s %d/%d", b.label, cellsShown, done, b.total)
}

func (b *scanBar) clear() { fmt.Fprint(b.out, "\r\x1b[K") }
