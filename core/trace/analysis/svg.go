package analysis

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"time"

	"rankyoke/core/base/fault"
)

// The picture, in pixels. The limits keep it to a few megabytes, whatever the trace.
const (
	width      = 1200
	margin     = 16
	labelWidth = 240
	plotWidth  = width - labelWidth - 2*margin
	top        = 62
	rowHeight  = 20
	charWidth  = 6.7

	mostTracks = 100
	mostLevels = 4
	mostBars   = 12000
)

// palette is pale enough for dark labels. Names beyond it are grey.
var palette = []string{
	"#8fb8de", "#f6b26b", "#93cf9b", "#ef9a9a", "#c3aee0", "#d2b48c",
	"#f3b5d9", "#d9d96a", "#7fd3d9", "#ffdf80", "#aeb6f2", "#bfe3c9",
}

const (
	grey     = "#d4d4d4"
	darkGrey = "#9a9a9a"
)

// bar is a span or, where they are too small to tell apart, a run of them, named after its longest.
type bar struct {
	start, end time.Duration
	longest    Span
	spans      int
}

type picture struct {
	*Timeline
	strings.Builder
	from, length time.Duration
	colors       map[int32]string
	// dotted and dashed say that a mark has been drawn that needs explaining.
	dotted, dashed bool
}

// SVG draws a row for each track, and under it one for each level of nesting.
func (t *Timeline) SVG() string {
	from, to := t.Extent()
	p := &picture{Timeline: t, from: from, length: max(to-from, 1), colors: map[int32]string{}}
	named := t.foremost(t.Totals(), len(palette))
	for i, total := range named {
		p.colors[total.Name] = palette[i]
	}
	tracks, hidden := p.tracks()
	grain := p.length / plotWidth
	levels := p.bars(tracks, grain)
	for levels == nil {
		grain = 2*grain + 1
		levels = p.bars(tracks, grain)
	}
	bottom := top
	for _, track := range tracks {
		bottom += len(levels[track])*rowHeight + 4
	}

	p.axis(bottom)
	y := top
	for _, track := range tracks {
		label := p.Tracks[track].Name
		if len(p.Ranks) > 1 {
			label = fmt.Sprintf("rank %d, %s", p.rankOf(int32(track)), label)
		}
		p.put(`<text x="%d" y="%d" text-anchor="end">%s</text>`, margin+labelWidth-8, y+14, escaped(label, 34))
		for _, level := range levels[track] {
			for _, b := range level {
				p.draw(b, y)
			}
			y += rowHeight
		}
		y += 4
	}
	height := p.legend(named, bottom+12)
	var remarks []string
	if p.dotted {
		remarks = append(remarks, "Dot: too short for the timer to judge.")
	}
	if p.dashed {
		remarks = append(remarks, "Dashes: never ended.")
	}
	if hidden > 0 {
		remarks = append(remarks, fault.Count(hidden, "more track")+" not drawn.")
	}
	if len(p.Caveats()) > 0 {
		remarks = append(remarks, "The trace has warnings, which rankyoke trace prints.")
	}
	if len(remarks) > 0 {
		p.put(`<text x="%d" y="%d" fill="#555">%s</text>`, margin+labelWidth, height+12, strings.Join(remarks, " "))
		height += rowHeight
	}
	const page = `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"` +
		` font-family="monospace" font-size="11">
<rect width="100%%" height="100%%" fill="white"/>
<text x="%[3]d" y="22" font-size="14" font-weight="bold">%[4]s over %[5]s</text>
%[6]s</svg>
`
	spans := fault.Count(t.Len(), "span")
	return fmt.Sprintf(page, width, height+margin/2, margin+labelWidth, spans, brief(to-from), p.String())
}

func (p *picture) put(format string, args ...any) {
	p.WriteString(fmt.Sprintf(format, args...) + "\n")
}

func escaped(text string, width int) string { return html.EscapeString(printable(text, width)) }

func (p *picture) x(at time.Duration) float64 {
	return margin + labelWidth + plotWidth*float64(at-p.from)/float64(p.length)
}

// tracks lists those that have spans, by rank, with threads before queues.
func (p *picture) tracks() (shown []int, hidden int) {
	const unused, thread, queue = 0, 1, 2
	kinds := make([]int, len(p.Tracks))
	for s := range p.Spans() {
		kinds[s.Track] = thread
		if p.Names[s.Name].Kind.Queued() {
			kinds[s.Track] = queue
		}
	}
	for track, kind := range kinds {
		if kind != unused {
			shown = append(shown, track)
		}
	}
	slices.SortStableFunc(shown, func(a, b int) int {
		return cmp.Or(cmp.Compare(p.Tracks[a].Rank, p.Tracks[b].Rank), cmp.Compare(kinds[a], kinds[b]))
	})
	return shown[:min(len(shown), mostTracks)], max(len(shown)-mostTracks, 0)
}

// bars gives each track's bars by level of nesting, or nil if there would be too many. A span shorter than grain joins
// a run that is no further off than that. Levels beyond mostLevels join the last.
func (p *picture) bars(tracks []int, grain time.Duration) [][][]bar {
	count := 0
	levels := make([][][]bar, len(p.Tracks))
	open := make([][]time.Duration, len(p.Tracks))
	for _, track := range tracks {
		levels[track] = [][]bar{nil}
	}
	for s := range p.Spans() {
		if levels[s.Track] == nil {
			continue
		}
		ends := open[s.Track]
		for len(ends) > 0 && ends[len(ends)-1] <= s.Start {
			ends = ends[:len(ends)-1]
		}
		depth := min(len(ends), mostLevels-1)
		open[s.Track] = append(ends, s.End)
		if depth == len(levels[s.Track]) {
			levels[s.Track] = append(levels[s.Track], nil)
		}
		level := &levels[s.Track][depth]
		if n := len(*level); n > 0 && (*level)[n-1].accepts(s, grain) {
			(*level)[n-1].extend(s)
			continue
		}
		count++
		if count > mostBars {
			return nil
		}
		*level = append(*level, bar{start: s.Start, end: s.End, longest: s, spans: 1})
	}
	return levels
}

func (b *bar) accepts(s Span, grain time.Duration) bool {
	return s.Length() < grain && b.longest.Length() < grain && s.Start-b.end < grain
}

func (b *bar) extend(s Span) {
	b.end = max(b.end, s.End)
	b.spans++
	if s.Length() > b.longest.Length() {
		b.longest = s
	}
}

func (p *picture) draw(b bar, y int) {
	s := b.longest
	name := p.Names[s.Name].Text
	x := p.x(b.start)
	long := max(p.x(b.end)-x, 1)
	color := cmp.Or(p.colors[s.Name], grey)
	label := name
	title := escaped(name, nameWidth) + ", " + brief(s.Length())
	room := int((long - 6) / charWidth)
	outline := ""
	if long > 4 {
		outline = ` stroke="white"`
	}
	switch {
	case b.spans > 1:
		color = darkGrey
		label = fault.Count(b.spans, "short span")
		title = label + "; the longest is " + title
		if room < len(label) {
			room = 0
		}
	case s.Unfinished:
		p.dashed = true
		title += ", never ended"
		outline = ` stroke="black" stroke-dasharray="3"`
	}
	p.put(`<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"%s><title>%s</title></rect>`,
		x, y, long, rowHeight, color, outline, title)
	if room >= 7 || room >= len(label) && room > 0 {
		p.put(`<text x="%.1f" y="%d" pointer-events="none">%s</text>`, x+4, y+14, escaped(label, max(room, 7)))
	}
	if !s.Unfinished && p.Tracks[s.Track].TooShort(s.Length()) {
		p.dotted = true
		p.put(`<circle cx="%.1f" cy="%d" r="1.5"/>`, x+long/2, y+2)
	}
}

func (p *picture) axis(bottom int) {
	step := time.Duration(max(math.Pow(10, math.Floor(math.Log10(float64(p.length)/10))), 1))
	for _, factor := range []time.Duration{1, 2, 5, 10} {
		if p.length/(step*factor) <= 10 {
			step *= factor
			break
		}
	}
	for at := (p.from + step - 1) / step * step; at <= p.from+p.length; at += step {
		p.put(`<path d="M%.1f %dV%d" stroke="#e2e2e2"/>`+
			`<text x="%.1[1]f" y="%[4]d" text-anchor="middle" fill="#555">%[5]s</text>`,
			p.x(at), top-6, bottom, top-12, strings.Replace(at.String(), "µ", "u", 1))
	}
}

// legend returns the height at which it ends.
func (p *picture) legend(named []Total, y int) int {
	const left = margin + labelWidth
	x := float64(left)
	for _, total := range named {
		text := printable(p.Names[total.Name].Text, nameWidth/2)
		room := float64(len([]rune(text)))*charWidth + 28
		if x+room > width {
			x = left
			y += rowHeight
		}
		p.put(`<rect x="%.0f" y="%d" width="11" height="11" fill="%s"/><text x="%.0f" y="%d">%s</text>`,
			x, y, p.colors[total.Name], x+15, y+10, html.EscapeString(text))
		x += room
	}
	return y + rowHeight
}
