package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"rankyoke/core/base/fault"
	"rankyoke/core/trace"
)

const (
	nameWidth = 48
	// pairedNames is how many columns of overlap a terminal holds.
	pairedNames = 12
	// hardwareQueues is how many an NVIDIA driver gives a context by default.
	hardwareQueues = 8
)

type report struct {
	*Timeline
	strings.Builder
	rows   int
	totals []Total
}

// Report is what rankyoke trace prints. No list has more than rows lines.
func (t *Timeline) Report(scope Scope, rows int) string {
	r := &report{Timeline: t, rows: rows, totals: t.Totals()}
	from, to := t.Extent()
	_, nodes := t.nodes()
	r.line("%s from %s on %s, over %s",
		fault.Count(t.Len(), "span"), fault.Count(len(t.Ranks), "rank"), fault.Count(nodes, "node"), brief(to-from))
	caveats := t.Caveats()
	for _, caveat := range caveats[:min(rows, len(caveats))] {
		r.line("warning: %s", caveat)
	}
	r.more(len(caveats), "warning")
	if len(t.Ranks) == 0 {
		r.line("No rank recorded anything. Only a program that is linked with Rankyoke, and calls it, is traced.")
	}
	if t.Len() > 0 {
		r.byName()
		r.overlap(scope)
		r.peaks()
		r.waiting()
	}
	return r.String()
}

func (r *report) line(format string, args ...any) {
	r.WriteString(fmt.Sprintf(format, args...) + "\n")
}

// more says how many lines of a list were left out, if any.
func (r *report) more(all int, noun string) {
	if all > r.rows {
		r.line("  and %s; --top shows more", fault.Count(all-r.rows, "other "+noun))
	}
}

// table aligns the columns that left lists to the left, and the others to the right.
func (r *report) table(cells [][]string, left ...int) {
	widths := make([]int, len(cells[0]))
	for _, row := range cells {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, i := range left {
		widths[i] = -widths[i]
	}
	for _, row := range cells {
		var line []byte
		for i, cell := range row {
			line = fmt.Appendf(line, "  %*s", widths[i], cell)
		}
		r.line("%s", strings.TrimRight(string(line), " "))
	}
}

func (r *report) name(name int32) string { return printable(r.Names[name].Text, nameWidth) }

func (r *report) byName() {
	r.line("\nTime by name")
	cells := [][]string{{"name", "kind", "count", "total", "mean", "shortest", "longest", ""}}
	marked := false
	for _, total := range r.totals[:min(r.rows, len(r.totals))] {
		mark := ""
		if total.TooShort > 0 {
			mark = fmt.Sprintf("* %d too short", total.TooShort)
			marked = true
		}
		cells = append(cells, []string{
			r.name(total.Name), string(r.Names[total.Name].Kind), strconv.Itoa(total.Count),
			brief(total.Time), brief(total.Time / time.Duration(total.Count)),
			brief(total.Shortest), brief(total.Longest), mark,
		})
	}
	r.table(cells, 0, 1, 7)
	r.more(len(r.totals), "name")
	if marked {
		r.line("  * under %d ticks of the timer, which cannot judge such a span's length or overlap", ticksToJudge)
	}
}

func (r *report) overlap(scope Scope) {
	chosen := r.foremost(r.totals, min(r.rows, pairedNames))
	var names []int32
	for _, total := range chosen {
		names = append(names, total.Name)
	}
	table := r.Overlap(scope, names)
	r.line("\nOverlap: how long both ran, on different streams or threads of one %s", scope)
	cells := [][]string{{"", ""}}
	var some, marked bool
	for i, a := range chosen {
		cells[0] = append(cells[0], strconv.Itoa(i+1))
		row := []string{strconv.Itoa(i + 1), printable(r.Names[a.Name].Text, nameWidth/2)}
		for j, b := range chosen {
			cell := "-"
			if table[i][j] > 0 {
				cell = brief(table[i][j])
				some = true
				if (Track{Tick: max(a.CoarsestTick, b.CoarsestTick)}).TooShort(table[i][j]) {
					cell = "*" + cell
					marked = true
				}
			}
			row = append(row, cell)
		}
		cells = append(cells, row)
	}
	if some {
		r.table(cells, 1)
	} else {
		r.line("  none among %s", fault.Count(len(chosen), "name"))
	}
	if marked {
		r.line("  * too short for the timer to judge")
	}
	if len(chosen) < len(r.totals) {
		r.line("  %s left out; --only chooses names", fault.Count(len(r.totals)-len(chosen), "name"))
	}
	if _, nodes := r.nodes(); scope == InRank && len(r.Ranks) > nodes {
		r.line("  --across-ranks also compares the ranks of a node")
	}
}

func (r *report) peaks() {
	r.line("")
	_, nodes := r.nodes()
	queued := slices.ContainsFunc(r.totals, func(total Total) bool { return r.Names[total.Name].Kind.Queued() })
	what := "streams and queues"
	counts := func(name Name) bool { return name.Kind.Queued() }
	if !queued {
		what = "threads"
		counts = func(Name) bool { return true }
	}
	peak := r.Peak(InRank, counts)
	where := ""
	if len(r.Ranks) > 1 {
		where = fmt.Sprintf(" on rank %d", r.Ranks[peak.Rank].Rank.Rank)
	}
	r.line("Peak concurrency: %d, counting %s, first at %s%s", peak.Tracks, what, brief(peak.At), where)
	if queued && peak.Tracks == hardwareQueues && len(r.Tracks) > (hardwareQueues+1)*len(r.Ranks) {
		r.line("  an NVIDIA GPU takes work from %d streams at once, unless CUDA_DEVICE_MAX_CONNECTIONS allows more",
			hardwareQueues)
	}
	if len(r.Ranks) > nodes {
		caution := ""
		if queued {
			caution = ", though ranks that share a GPU take turns on it within their spans"
		}
		r.line("  with all the ranks of a node: %d%s", r.Peak(InNode, counts).Tracks, caution)
	}
	if !queued {
		return
	}
	threads := r.Peak(InRank, func(name Name) bool { return name.Kind == trace.Host }).Tracks
	if threads > 1 {
		r.line("  host threads in spans: %d", threads)
	}
}

func (r *report) waiting() {
	waits := r.Waits()
	if !slices.ContainsFunc(waits, func(w Waiting) bool { return w.Mostly >= 0 }) {
		r.line("\nWaiting: no rank made a call that waits")
		return
	}
	r.line("\nWaiting, in blocking calls and polling")
	all := len(waits)
	// The rank that waits least is the one that the others wait for, so both ends of the list matter.
	if all > r.rows {
		slices.SortStableFunc(waits, func(a, b Waiting) int { return cmp.Compare(b.Time, a.Time) })
		waits = slices.Delete(waits, (r.rows+1)/2, all-r.rows/2)
	}
	cells := [][]string{{"rank", "node", "traced", "waiting", "share", "mostly in"}}
	for _, w := range waits {
		rank := r.Ranks[w.Rank]
		mostly := ""
		if w.Mostly >= 0 {
			mostly = r.name(w.Mostly)
		}
		cells = append(cells, []string{
			strconv.Itoa(rank.Rank.Rank), printable(rank.Node, nameWidth), brief(w.Traced), brief(w.Time),
			fmt.Sprintf("%.0f%%", 100*float64(w.Time)/float64(max(w.Traced, 1))), mostly,
		})
	}
	r.table(cells, 1, 5)
	if all > r.rows {
		r.line("  these waited most and least")
	}
	r.more(all, "rank")
}

// brief writes a time with three digits.
func brief(d time.Duration) string {
	value := float64(d)
	units := []string{"ns", "us", "ms", "s"}
	for value >= 999.5 && len(units) > 1 {
		value /= 1000
		units = units[1:]
	}
	decimals := 0
	for limit := 99.95; value < limit && decimals < 2 && units[0] != "ns"; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + units[0]
}

// printable keeps a user's text from moving a terminal's cursor, and shortens it in the middle, since names often
// differ at the end.
func printable(text string, width int) string {
	runes := []rune(cmp.Or(text, "(no name)"))
	if len(runes) > width {
		runes = slices.Concat(runes[:width/2], []rune("..."), runes[len(runes)-(width-width/2-3):])
	}
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = '?'
		}
	}
	return string(runes)
}
