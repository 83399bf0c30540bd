package audit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/oasis-rules/oasis/internal/verdict"
)

const (
	// maxBars still leaves each bar visible on a phone.
	maxBars = 48
	// minBars keeps a short period's bars from filling the chart.
	minBars = 12

	chartTop, chartBottom, chartHeight = 20.0, 170.0, 192
)

// hours counts decisions by the local hour in which they were made, given as Unix time.
type hours map[int64]Count

func (h hours) add(c *Call) {
	year, month, day := c.At.Date()
	hour := time.Date(year, month, day, c.At.Hour(), 0, 0, 0, c.At.Location()).Unix()
	count := h[hour]
	count.add(c.Decision)
	h[hour] = count
}

type bar struct {
	start time.Time
	Count
}

// bars divides the period into hours or, if it is longer, into equal numbers of days. days is 0 for hours.
func (h hours) bars() (bars []bar, days int) {
	sorted := slices.Sorted(maps.Keys(h))
	first, last := sorted[0], sorted[len(sorted)-1]
	const hour, day = 60 * 60, 24 * 60 * 60
	start := time.Unix(min(first, last-(minBars-1)*hour), 0)
	next := func(t time.Time) time.Time { return t.Add(time.Hour) }
	if last-first >= maxBars*hour {
		start = startOfDay(start)
		days = int((last-start.Unix())/day)/maxBars + 1
		next = func(t time.Time) time.Time { return t.AddDate(0, 0, days) }
	}
	for ; len(sorted) > 0; start = next(start) {
		b := bar{start: start}
		for ; len(sorted) > 0 && sorted[0] < next(start).Unix(); sorted = sorted[1:] {
			count := h[sorted[0]]
			b.Allowed, b.Asked, b.Blocked = b.Allowed+count.Allowed, b.Asked+count.Asked, b.Blocked+count.Blocked
		}
		bars = append(bars, b)
	}
	return bars, days
}

// chart draws the decisions as stacked bars. Widths are percentages, so that its text keeps its size on a phone.
func (n *Narrator) chart(h hours, total Count) markup {
	bars, days := h.bars()
	layout, unit := "01-02 15:04", n.lang.T("report.per_hour")
	if days == 1 {
		layout, unit = time.DateOnly, n.lang.T("report.per_day")
	} else if days > 1 {
		layout, unit = time.DateOnly, n.lang.T("report.per_days", "days", days)
	}
	highest := slices.MaxFunc(bars, func(a, b bar) int { return a.All() - b.All() }).All()
	shapes := []markup{
		gridLine(chartTop), gridLine(chartBottom), label("0", chartTop-6, "start", strconv.Itoa(highest)),
		label("0", chartHeight-4, "start", bars[0].start.Format(layout)),
		label("100%", chartHeight-4, "end", bars[len(bars)-1].start.Format(layout)),
	}
	width := 100 / float64(len(bars))
	for i, b := range bars {
		if b.All() > 0 {
			tip := el("title", text(b.start.Format(layout)+" · "+n.totals(b.Count)))
			shapes = append(shapes, el("g", tip, stack(b.Count, highest, float64(i)*width, width)))
		}
	}
	size := attrs{"role", "img", "aria-label", n.totals(total), "width", "100%", "height", strconv.Itoa(chartHeight)}
	return el("figure", tag("svg", size, shapes...), el("figcaption", text(unit)))
}

// stack draws a bar with its refusals at the foot. A single call stays visible.
func stack(c Count, highest int, left, width float64) (parts markup) {
	top := chartBottom
	for _, share := range c.shares() {
		if share.count == 0 {
			continue
		}
		height := max(2, (chartBottom-chartTop)*float64(share.count)/float64(highest))
		top -= height
		parts += tag("rect", attrs{
			"class", string(share.verdict), "x", percent(left + 0.1*width), "width", percent(0.8 * width),
			"y", number(top), "height", number(height),
		})
	}
	return parts
}

type share struct {
	verdict verdict.Verdict
	count   int
}

func (c Count) shares() []share {
	return []share{{verdict.Block, c.Blocked}, {verdict.Ask, c.Asked}, {verdict.Allow, c.Allowed}}
}

func gridLine(y float64) markup {
	return tag("line", attrs{"x1", "0", "x2", "100%", "y1", number(y), "y2", number(y)})
}

func label(x string, y float64, anchor, words string) markup {
	return tag("text", attrs{"x", x, "y", number(y), "text-anchor", anchor}, text(words))
}

func number(f float64) string  { return fmt.Sprintf("%.2f", f) }
func percent(f float64) string { return number(f) + "%" }
