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
	// nameBytes is about how much memory the names take.
	nameBytes int
}

// A program that numbers its spans may give every one a name of its own, so the memory for names is bounded.
const (
	nameMemory = 128 << 20
	// nameOverhead is what the tables here and in the report take for each name, besides its text.
	nameOverhead = 256
	otherNames   = "(other names)"
)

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
	// A copy lets the reader's tables be collected.
	timeline := r.Timeline
	return &timeline, nil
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
	firstRun := len(r.store.runs)
	header, err := r.readObject(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	if r.file == 0 {
		r.origin = header.Origin
	}
	r.store.pack()
	r.store.shift(firstRun, time.Duration(header.Origin-r.origin)*time.Second)
	return nil
}

func checkHeader(header trace.Header) error {
	switch {
	case header.Format != trace.Format || header.Version < 1:
		return fmt.Errorf("its otherData does not give the format %q and a version", trace.Format)
	case header.Version > trace.Version:
		return fault.New(abi.ErrArg, "its format is version %d, and this Rankyoke reads up to version %d",
			header.Version, trace.Version).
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
			if err := in.Decode(&header); err != nil {
				return header, fmt.Errorf("its otherData has been changed: %w", err)
			}
			err = checkHeader(header)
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
	err = checkHeader(header)
	if err == nil && !hasEvents {
		err = errors.New("it has no traceEvents")
	}
	return header, err
}

// readEvents reads the list of events. After one that a kill or a full disk has torn, it goes on at the next event's
// line with a new decoder. It then reports that the list was not whole, and in is of no more use.
func (r *reader) readEvents(in *json.Decoder, rest io.Reader) (whole bool, err error) {
	if token, _ := in.Token(); token != json.Delim('[') {
		return false, errors.New("its traceEvents is not a list")
	}
	whole = true
	for !r.readList(in) {
		whole = false
		r.Damaged++
		if r.Damaged > mostDamage {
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

// skipToEvent reads up to a brace that is first on its line, but for blanks and a comma. One at the very start is the
// damaged event's.
func skipToEvent(lines *bufio.Reader) bool {
	var atLineStart, moved bool
	for {
		c, err := lines.ReadByte()
		switch {
		case err != nil:
			return false
		case c == '{' && atLineStart && moved:
			return true
		case c == '\n':
			atLineStart = true
		case !strings.ContainsRune(" \t\r", rune(c)):
			atLineStart = atLineStart && c == ','
			moved = true
		}
	}
}

// readList tells whether it reached the list's end.
func (r *reader) readList(in *json.Decoder) bool {
	for in.More() {
		var e event
		err := in.Decode(&e)
		if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
			r.Damaged++
			continue
		}
		if err != nil {
			return false
		}
		sensible := r.add(&e)
		if !sensible {
			r.Damaged++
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
		r.Notes = append(r.Notes, Note{Rank: e.Pid, Text: e.Name})
	case e.Ph == "M" && e.Name == "thread_name":
		track := r.track(e.Pid, e.Tid)
		r.Tracks[track].Name = e.Args.Name
		r.Tracks[track].Tick = min(max(e.Args.Tick, 0), time.Hour)
		if e.Args.RunsOn != nil {
			runner := r.track(e.Pid, *e.Args.RunsOn)
			r.Tracks[track].Runner = runner
		}
	case e.Ph == "M" && e.Name == trace.RankEvent:
		i := r.rank(e.Pid)
		rank := &r.Ranks[i]
		rank.Processes++
		if rank.State == "" || rank.State == trace.Finished {
			rank.State = e.Args.State
		}
		rank.Size = e.Args.Size
		rank.Node = e.Args.Node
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
	kind := cmp.Or(trace.Category(strings.ToLower(strings.TrimSpace(string(e.Cat)))), trace.Host)
	unfinished := e.Ph == "B"
	if !started || length < 0 || !unfinished && !ended || !slices.Contains(trace.Categories, kind) {
		return false
	}
	name := r.name(Name{Text: e.Name, Kind: kind})
	track := r.track(e.Pid, e.Tid)
	r.store.add(Span{
		Start:      start,
		End:        start + length,
		Name:       name,
		Track:      track,
		Calls:      uint32(min(max(e.Args.Calls, 1), math.MaxUint32)),
		Unfinished: unfinished,
	})
	return true
}

// name, track and rank give an index into the Timeline's list, to which they add what is new.
func (r *reader) name(name Name) int32 {
	index, known := r.names[name]
	if !known && r.nameBytes >= nameMemory {
		r.Unnamed++
		name.Text = otherNames
		index, known = r.names[name]
	}
	if !known {
		index = int32(len(r.Names))
		r.names[name] = index
		r.Names = append(r.Names, name)
		r.nameBytes += len(name.Text) + nameOverhead
	}
	return index
}

func (r *reader) track(pid, tid int) int32 {
	key := trackKey{file: r.file, pid: pid, tid: tid}
	index, known := r.tracks[key]
	if !known {
		index = int32(len(r.Tracks))
		r.tracks[key] = index
		rank := r.rank(pid)
		r.Tracks = append(r.Tracks, Track{Rank: rank, Name: fmt.Sprintf("track %d", tid), Runner: index})
	}
	return index
}

func (r *reader) rank(number int) int {
	index, known := r.ranks[number]
	if !known {
		index = len(r.Ranks)
		r.ranks[number] = index
		r.Ranks = append(r.Ranks, Rank{Rank: trace.Rank{Rank: number}})
	}
	return index
}

// finish puts the ranks in order, starts time at 0, and gives the unfinished spans an end.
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

	if len(r.store.runs) == 0 {
		return
	}
	first := slices.MinFunc(r.store.runs, func(a, b packedRun) int { return cmp.Compare(a.start, b.start) })
	r.store.shift(0, -first.start)
	r.store.loose = nil

	nodeOf, nodes := r.groups(InNode)
	last := make([]time.Duration, nodes)
	for s := range r.store.all() {
		last[nodeOf[s.Track]] = max(last[nodeOf[s.Track]], s.End)
	}
	for _, node := range nodeOf {
		r.unfinishedEnd = append(r.unfinishedEnd, last[node])
	}
	r.measure()
}
