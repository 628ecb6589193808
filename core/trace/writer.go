package trace

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	// MaxName is how many bytes of a name are kept.
	MaxName = 1000
	// saveEvery bounds what a killed rank loses on a network file system.
	saveEvery = time.Second

	// A span is written as it begins, with room for its end to replace.
	unfinished     = `"B"                       `
	unfinishedPoll = unfinished + `                              `
	// besidesName is more than the rest of any span's text.
	besidesName = 200
)

// Writer adds one process's events to a File. Times count from the file's Origin. It is for one thread at a time.
// After a failure it tells onFailure, marks the rank as Cut and writes no more.
type Writer struct {
	window
	rank      int
	stateAt   int64
	line      []byte
	savedAt   time.Duration
	stopped   bool
	onFailure func(error)
}

// Track is a thread, a stream or a queue. Its spans nest.
type Track struct {
	id int64
	// ids is the text that places a span on it.
	ids string
}

// Span is one that has begun. The zero Span can be ended, to no effect.
type Span struct {
	Start time.Duration
	at    int64
}

// NewWriter announces the rank.
func NewWriter(file *File, rank Rank, onFailure func(error)) (*Writer, error) {
	return newWriter(file, file.onLocalDisk(), rank, onFailure)
}

func newWriter(file *File, mapped bool, rank Rank, onFailure func(error)) (*Writer, error) {
	var failure error
	w := &Writer{window: window{file: file, mapped: mapped}, onFailure: func(err error) { failure = err }}
	w.Announce(rank)
	w.onFailure = onFailure
	if failure != nil {
		return nil, cannotWrite(file.file.Name(), failure)
	}
	return w, nil
}

// Announce says whose the tracks are that are made from now on.
func (w *Writer) Announce(rank Rank) {
	w.rank = rank.Rank
	title := fmt.Sprintf("rank %d on %s", rank.Rank, rank.Node)
	w.event(`"ph":"M","name":"process_name","tid":0,"args":{"name":%s}`, quoted(title))
	described, _ := json.Marshal(rank)
	state := stateText(Running)
	unclosed := described[:len(described)-1]
	written := w.event(`"ph":"M","name":%q,"tid":0,"args":%s,"state":%s}`, RankEvent, unclosed, state)
	if written {
		w.stateAt = w.end() - int64(len(state)+len("}}"))
		w.saveNow()
	}
}

// stateText is padded, so that any state can replace any other.
func stateText(state State) []byte { return fmt.Appendf(nil, "%-10q", state) }

// event writes one of the rare kinds.
func (w *Writer) event(format string, args ...any) (written bool) {
	defer w.survive()
	text := fmt.Appendf(nil, "\n,{\"pid\":%d,%s}", w.rank, fmt.Sprintf(format, args...))
	fits := w.ensureRoom(len(text))
	if !fits {
		return false
	}
	w.add(text)
	return true
}

// NewTrack names a track, whose timer cannot tell apart times closer than tick.
func (w *Writer) NewTrack(name string, tick time.Duration) Track { return w.newTrack(name, tick, "") }

// NewTrackOn is for a queue whose work is done by a thread, and so never at the same time as that thread's other work.
func (w *Writer) NewTrackOn(thread Track, name string, tick time.Duration) Track {
	return w.newTrack(name, tick, fmt.Sprintf(`,"runs_on":%d`, thread.id))
}

func (w *Writer) newTrack(name string, tick time.Duration, moreArgs string) Track {
	defer w.survive()
	fits := w.ensureRoom(len(name) + besidesName)
	if !fits {
		return Track{}
	}
	// A place in the file is a number that no other process has.
	id := w.end() / 64
	w.event(`"ph":"M","name":"thread_name","tid":%d,"args":{"name":%s,"tick_ns":%d%s}`,
		id, quoted(name), tick, moreArgs)
	return Track{id: id, ids: fmt.Sprintf(`","pid":%d,"tid":%d,"ts":`, w.rank, id)}
}

// Note records something that a reader of the trace must know.
func (w *Writer) Note(text string, now time.Duration) {
	w.event(`"ph":"i","s":"p","cat":"note","tid":0,"ts":%s,"name":%s`, appendMicroseconds(nil, now), quoted(text))
}

// Begin writes a span as unfinished. It asks when for the time as late as it can.
func (w *Writer) Begin(track Track, kind Category, name string, when func() time.Duration) Span {
	defer w.survive()
	line := appendQuoted(append(w.line[:0], "\n,{\"name\":"...), name[:min(len(name), MaxName)])
	fits := w.ensureRoom(len(line) + besidesName)
	if !fits {
		return Span{}
	}
	line = append(append(append(line, `,"cat":"`...), kind...), track.ids...)
	start := when()
	line = append(appendMicroseconds(line, start), `,"ph":`...)
	span := Span{Start: start, at: w.end() + int64(len(line))}
	if kind == Poll {
		line = append(line, unfinishedPoll...)
	} else {
		line = append(line, unfinished...)
	}
	line = append(line, '}')
	w.add(line)
	w.line = line
	w.saveIfDue(start)
	return span
}

// End completes a span. It may be repeated for a Poll, with a later time and more calls.
func (w *Writer) End(span Span, end time.Duration, calls int) {
	defer w.survive()
	if w.stopped || span.at == 0 {
		return
	}
	const longest = 1e15 - 1 // eleven days fill the room
	w.line = appendMicroseconds(append(w.line[:0], `"X","dur":`...), min(max(end-span.Start, 0), longest))
	if calls > 1 {
		w.line = append(strconv.AppendInt(append(w.line, `,"args":{"calls":`...), int64(calls), 10), '}')
	}
	err := w.replace(span.at, w.line)
	if err != nil {
		w.fail(err)
		return
	}
	w.saveIfDue(end)
}

func (w *Writer) saveIfDue(now time.Duration) {
	if w.unsaved && now-w.savedAt > saveEvery {
		w.savedAt = now
		w.saveNow()
	}
}

// Settle brings the file up to date, and records how far the rank has got.
func (w *Writer) Settle(state State) {
	defer w.survive()
	if w.stopped {
		return
	}
	err := w.replace(w.stateAt, stateText(state))
	if err == nil {
		err = w.trim()
	}
	if err != nil {
		w.fail(err)
	}
}

// Close ends the writing.
func (w *Writer) Close() {
	w.stopped = true
	w.release()
	w.file.Close()
}

// ensureRoom reports false if the writing has stopped, or stops now.
func (w *Writer) ensureRoom(n int) bool {
	if w.stopped {
		return false
	}
	if err := w.makeRoom(n); err != nil {
		w.fail(err)
	}
	return !w.stopped
}

func (w *Writer) saveNow() {
	if err := w.save(); err != nil {
		w.fail(err)
	}
}

// fail stops the writing, and says so in the file if it still can.
func (w *Writer) fail(err error) {
	if w.stopped {
		return
	}
	w.stopped = true
	if w.stateAt != 0 {
		_ = w.write(w.stateAt, stateText(Cut))
	}
	w.onFailure(reason(err))
}

// survive turns a fault in the mapping into a failure of the trace, and not of the job.
func (w *Writer) survive() {
	if cause := recover(); cause != nil {
		fault, ok := cause.(interface{ Addr() uintptr })
		if !ok || !w.holds(fault.Addr()) {
			panic(cause)
		}
		w.fail(errEmptied)
	}
}

func appendMicroseconds(text []byte, d time.Duration) []byte {
	if d < 0 {
		text = append(text, '-')
		d = -d
	}
	text = strconv.AppendInt(text, int64(d/1000), 10)
	return append(text, '.', '0'+byte(d/100%10), '0'+byte(d/10%10), '0'+byte(d%10))
}

func quoted(s string) []byte { return appendQuoted(nil, s) }

func appendQuoted(text []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			escaped, _ := json.Marshal(strings.Clone(s))
			return append(text, escaped...)
		}
	}
	return append(append(append(text, '"'), s...), '"')
}
