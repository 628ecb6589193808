package analysis

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/trace"
)

// event has every field that is read, of every kind of event.
type event struct {
	Ph, Name string
	Cat      trace.Category
	Pid, Tid int
	Ts, Dur  *float64
	Args     struct {
		Name   string
		Tick   time.Duration `json:"tick_ns"`
		RunsOn *int          `json:"runs_on"`
		Calls  float64
		Size   int
		Node   string
		State  trace.State
	}
}

type trackKey struct{ file, pid, tid int }

type reader struct {
	Timeline
	// file counts the files, and origin is the first one's.
	file   int
	origin int64
	names  map[Name]int32
	tracks map[trackKey]int32
	ranks  map[int]int
}

// Read joins the files of one job. There are several only if its nodes did not share the folder.
func Read(paths ...string) (*Timeline, error) {
	r := &reader{names: map[Name]int32{}, tracks: map[trackKey]int32{}, ranks: map[int]int{}}
	for ; r.file < len(paths); r.file++ {
		if err := r.readFile(paths[r.file]); err != nil {
			report := fault.From(err)
			return nil, fault.New(abi.ErrArg, "cannot read the trace %q: %s", paths[r.file], report.Cause).
				Fix("%s", cmp.Or(report.Remedy, "name a file that RYK_TRACE or ryk_trace_start wrote"))
		}
	}
	r.finish()
	return &r.Timeline, nil
}

func (r *reader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > trace.MaxBytes {
		return fmt.Errorf("it has %d bytes, and a trace has at most %d", info.Size(), trace.MaxBytes)
	}
	first := len(r.Spans)
	header, err := r.readObject(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	if r.file == 0 {
		r.origin = header.Origin
	}
	shift := time.Duration(header.Origin-r.origin) * time.Second
	for i := first; i < len(r.Spans); i++ {
		r.Spans[i].Start += shift
		r.Spans[i].End += shift
	}
	return nil
}

func check(header trace.Header) error {
	switch {
	case header.Format != trace.Format || header.Version < 1:
		return fmt.Errorf("its otherData does not give the format %q and a version", trace.Format)
	case header.Version > trace.Version:
		return fault.New(abi.ErrArg, "its format is version %d, and this Rankyoke reads up to version %d", header.Version, trace.Version).
			Fix("read it with the Rankyoke that wrote it, or a later one")
	}
	return nil
}

func (r *reader) readObject(text io.Reader) (header trace.Header, err error) {
	in := json.NewDecoder(text)
	if token, err := in.Token(); token != json.Delim('{') {
		if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
			return header, errors.Unwrap(err)
		}
		return header, errors.New("it does not start with a JSON object")
	}
	hasEvents := false
	for whole := true; whole && in.More(); {
		key, err := in.Token()
		switch {
		case key == "otherData":
			if err = in.Decode(&header); err == nil {
				err = check(header)
			} else {
				err = fmt.Errorf("its otherData has been changed: %w", err)
			}
		case key == "traceEvents":
			hasEvents = true
			whole, err = r.readEvents(in, text)
		case err == nil:
			err = in.Decode(new(json.RawMessage))
		}
		if err != nil {
			return header, err
		}
	}
	if err = check(header); err == nil && !hasEvents {
		err = errors.New("it has no traceEvents")
	}
	return header, err
}

// readEvents goes on at the next event's line after one that a kill or a full disk has torn. in is then of no more use.
func (r *reader) readEvents(in *json.Decoder, rest io.Reader) (whole bool, err error) {
	if token, _ := in.Token(); token != json.Delim('[') {
		return false, errors.New("its traceEvents is not a list")
	}
	for whole = true; !r.readList(in); whole = false {
		if r.Damaged++; r.Damaged > mostDamage {
			return false, fmt.Errorf("it is damaged in more than %d places", mostDamage)
		}
		lines := bufio.NewReader(io.MultiReader(in.Buffered(), rest))
		if !skipToEvent(lines) {
			return false, nil
		}
		rest = io.MultiReader(strings.NewReader("[{"), lines)
		in = json.NewDecoder(rest)
		_, _ = in.Token()
	}
	return whole, nil
}

// mostDamage is far more than the killed ranks of a job leave.
const mostDamage = 1000

// skipToEvent reads up to a brace that is first on its line, but for blanks and a comma. One at the very start is the damaged event's.
func skipToEvent(lines *bufio.Reader) bool {
	for first, moved := false, false; ; {
		switch c, err := lines.ReadByte(); {
		case err != nil:
			return false
		case c == '{' && first && moved:
			return true
		case c == '\n':
			first = true
		case !strings.ContainsRune(" \t\r", rune(c)):
			first, moved = first && c == ',', true
		}
	}
}

// readList tells whether it reached the list's end.
func (r *reader) readList(in *json.Decoder) bool {
	for in.More() {
		var e event
		err := in.Decode(&e)
		if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped || err == nil && !r.add(&e) {
			r.Damaged++
		} else if err != nil {
			return false
		}
	}
	token, _ := in.Token()
	return token == json.Delim(']')
}

// add is false for a span that makes no sense.
func (r *reader) add(e *event) bool {
	switch {
	case e.Ph == "X" || e.Ph == "B":
		return r.addSpan(e)
	case e.Ph == "i" && e.Cat == "note":
		r.Notes = append(r.Notes, Note{e.Pid, e.Name})
	case e.Ph == "M" && e.Name == "thread_name":
		track := r.track(e.Pid, e.Tid)
		r.Tracks[track].Name, r.Tracks[track].Tick = e.Args.Name, min(max(e.Args.Tick, 0), time.Hour)
		if e.Args.RunsOn != nil {
			runner := r.track(e.Pid, *e.Args.RunsOn)
			r.Tracks[track].Runner = runner
		}
	case e.Ph == "M" && e.Name == trace.RankEvent:
		i := r.rank(e.Pid)
		rank := &r.Ranks[i]
		if rank.Processes++; rank.State == "" || rank.State == trace.Finished {
			rank.State = e.Args.State
		}
		rank.Size, rank.Node = e.Args.Size, e.Args.Node
	}
	return true
}

func nanoseconds(microseconds *float64) (time.Duration, bool) {
	const thirtyYears = 1e15
	if microseconds == nil || math.Abs(*microseconds) > thirtyYears {
		return 0, false
	}
	return time.Duration(math.Round(*microseconds * 1000)), true
}

func (r *reader) addSpan(e *event) bool {
	start, started := nanoseconds(e.Ts)
	length, ended := nanoseconds(e.Dur)
	name := Name{e.Name, cmp.Or(trace.Category(strings.ToLower(strings.TrimSpace(string(e.Cat)))), trace.Host)}
	if !started || length < 0 || e.Ph == "X" && !ended || !slices.Contains(trace.Categories, name.Kind) {
		return false
	}
	if _, ok := r.names[name]; !ok {
		r.names[name], r.Names = int32(len(r.Names)), append(r.Names, name)
	}
	r.Spans = append(r.Spans, Span{start, start + length, r.names[name], r.track(e.Pid, e.Tid), uint32(min(max(e.Args.Calls, 1), math.MaxUint32)), e.Ph == "B"})
	return true
}

func (r *reader) track(pid, tid int) int32 {
	key := trackKey{r.file, pid, tid}
	if _, ok := r.tracks[key]; !ok {
		r.tracks[key] = int32(len(r.Tracks))
		r.Tracks = append(r.Tracks, Track{Rank: r.rank(pid), Name: fmt.Sprintf("track %d", tid), Runner: r.tracks[key]})
	}
	return r.tracks[key]
}

func (r *reader) rank(number int) int {
	if _, ok := r.ranks[number]; !ok {
		r.ranks[number], r.Ranks = len(r.Ranks), append(r.Ranks, Rank{Rank: trace.Rank{Rank: number}})
	}
	return r.ranks[number]
}

// finish puts ranks and spans in order, starts time at 0, and gives the unfinished spans an end.
func (r *reader) finish() {
	asFound := slices.Clone(r.Ranks)
	slices.SortFunc(r.Ranks, func(a, b Rank) int { return cmp.Compare(a.Rank.Rank, b.Rank.Rank) })
	for i, rank := range r.Ranks {
		r.ranks[rank.Rank.Rank] = i
	}
	for i, track := range r.Tracks {
		r.Tracks[i].Rank = r.ranks[asFound[track.Rank].Rank.Rank]
	}
	slices.SortStableFunc(r.Notes, func(a, b Note) int { return cmp.Compare(a.Rank, b.Rank) })

	nodeOf, nodes := r.nodes()
	first, _ := r.Extent()
	last := make([]time.Duration, nodes)
	for i := range r.Spans {
		s := &r.Spans[i]
		s.Start, s.End = s.Start-first, s.End-first
		node := nodeOf[r.Tracks[s.Track].Rank]
		last[node] = max(last[node], s.End)
	}
	for i, s := range r.Spans {
		if s.Unfinished {
			r.Spans[i].End = last[nodeOf[r.Tracks[s.Track].Rank]]
		}
	}
	// A span comes before those inside it.
	slices.SortFunc(r.Spans, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Track, b.Track), cmp.Compare(a.Name, b.Name))
	})
}
