package launch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// longestLine is where a line is cut, so that binary output cannot fill the launcher's memory.
	longestLine = 16 << 20
	// promptDelay is how long an unfinished line waits before it is taken for a prompt and shown.
	promptDelay = 50 * time.Millisecond
	// A pipe is read in pieces of readSize, and holds at most largestPipe.
	readSize    = 64 << 10
	largestPipe = 1 << 20
)

// output merges the ranks' streams a line at a time.
type output struct {
	ranks          int
	label          bool
	stdout, stderr *sink
	pipes          []*os.File
	relays         sync.WaitGroup
}

// sink is a destination. Standard output and error share one cursor if they are the same file.
type sink struct {
	file *os.File
	*cursor
}

type cursor struct {
	sync.Mutex
	// midLine is the relay that left a line unfinished, or nil.
	midLine *relay
	failure error
}

func newOutput(stdout, stderr *os.File, ranks int, label bool) *output {
	o := &output{
		ranks:  ranks,
		label:  label,
		stdout: &sink{file: stdout, cursor: new(cursor)},
		stderr: &sink{file: stderr, cursor: new(cursor)},
	}
	stdoutInfo, _ := stdout.Stat()
	stderrInfo, _ := stderr.Stat()
	if os.SameFile(stdoutInfo, stderrInfo) {
		o.stderr.cursor = o.stdout.cursor
	}
	return o
}

// connect returns a rank's standard input, output and error. On failure it returns those that it has opened.
func (o *output) connect(rank int) ([]*os.File, error) {
	input, err := inputFor(rank)
	if err != nil {
		return nil, err
	}
	files := []*os.File{input}
	for _, to := range []*sink{o.stdout, o.stderr} {
		from, ranksEnd, err := os.Pipe()
		if err != nil {
			return files, err
		}
		files = append(files, ranksEnd)
		o.pipes = append(o.pipes, from)
		r := &relay{from: from, to: to, showsPrompts: o.ranks == 1 || rank == 0 && isTerminal(to.file)}
		if o.label {
			r.label = fmt.Appendf(nil, "[%d] ", rank)
		}
		o.relays.Go(r.run)
	}
	return files, nil
}

// awaitEnd waits a while for every writer to close its pipe.
func (o *output) awaitEnd(limit time.Duration) {
	done := make(chan struct{})
	go func() {
		o.relays.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}

// finish writes out all that is in the pipes, however slow the reader, and waits for no more.
func (o *output) finish() error {
	for _, pipe := range o.pipes {
		_ = pipe.SetReadDeadline(time.Now())
	}
	o.relays.Wait()
	return o.stdout.failure
}

// say prints the launcher's own message, on a line of its own.
func (o *output) say(message string) {
	own := relay{to: o.stderr}
	own.write([]byte(message))
}

// relay carries one stream of one rank.
type relay struct {
	from  *os.File
	to    *sink
	label []byte
	// showsPrompts says that an unfinished line is shown when nothing follows it.
	showsPrompts bool
	pending      []byte
	ended        bool
}

func (r *relay) run() {
	pipe, _ := r.from.SyscallConn()
	for !r.ended {
		if err := pipe.Read(r.readPiece); err != nil {
			// The deadline has passed.
			_ = pipe.Control(r.drain)
			break
		}
	}
	r.flush()
}

// drain takes what the pipe holds and no more, whoever is still writing.
func (r *relay) drain(fd uintptr) {
	for range largestPipe / readSize {
		wasReady := r.readPiece(fd)
		if !wasReady || r.ended {
			return
		}
	}
}

// readBuffers are taken only while data flows, because most of a large job's pipes are idle.
var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// readPiece reports false if the pipe was empty.
func (r *relay) readPiece(fd uintptr) bool {
	buffer := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buffer)
	n, err := unix.Read(int(fd), buffer[:])
	if err != nil {
		return !errors.Is(err, unix.EAGAIN)
	}
	r.ended = n == 0
	r.accept(buffer[:n])
	if r.showsPrompts && len(r.pending) > 0 && staysQuiet(fd) {
		r.flush()
	}
	return true
}

func staysQuiet(fd uintptr) bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(promptDelay.Milliseconds()))
	return ready <= 0 || err != nil
}

// accept passes on the whole lines, and keeps the rest.
func (r *relay) accept(data []byte) {
	whole := bytes.LastIndexByte(data, '\n') + 1
	if whole > 0 {
		r.pending = append(r.pending, data[:whole]...)
		r.flush()
	}
	r.pending = append(r.pending, data[whole:]...)
	if len(r.pending) >= longestLine {
		r.flush()
	}
}

func (r *relay) flush() {
	if len(r.pending) > 0 {
		r.write(r.pending)
		r.pending = r.pending[:0]
	}
}

// write ends another relay's unfinished line, and continues its own.
func (r *relay) write(text []byte) {
	r.to.Lock()
	defer r.to.Unlock()
	var out []byte
	if r.to.midLine != nil && r.to.midLine != r {
		out = append(out, '\n')
		r.to.midLine = nil
	}
	for line := range bytes.Lines(text) {
		if r.to.midLine == nil {
			out = append(out, r.label...)
		}
		out = append(out, line...)
		r.to.midLine = nil
		if line[len(line)-1] != '\n' {
			r.to.midLine = r
		}
	}
	if _, err := r.to.file.Write(out); err != nil {
		r.to.failure = err
	}
}
