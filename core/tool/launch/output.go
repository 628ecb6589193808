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
)

// output merges the ranks' streams a line at a time.
type output struct {
	ranks          int
	label          bool
	stdout, stderr *sink
	pipes          []*os.File
	running        sync.WaitGroup
}

// sink is a destination. Standard output and error share one state if they are the same file.
type sink struct {
	file *os.File
	*cursor
}

type cursor struct {
	sync.Mutex
	// midLine is the relay that left a line unfinished.
	midLine *relay
	failure error
}

func newOutput(ranks int, label bool) *output {
	o := &output{ranks: ranks, label: label, stdout: &sink{os.Stdout, new(cursor)}, stderr: &sink{os.Stderr, new(cursor)}}
	out, _ := os.Stdout.Stat()
	if err, _ := os.Stderr.Stat(); os.SameFile(out, err) {
		o.stderr.cursor = o.stdout.cursor
	}
	return o
}

// connect returns a rank's standard input, output and error.
func (o *output) connect(rank int) ([]*os.File, error) {
	input, err := inputFor(rank)
	if err != nil {
		return nil, err
	}
	files := []*os.File{input}
	for _, to := range []*sink{o.stdout, o.stderr} {
		from, end, err := os.Pipe()
		if err != nil {
			return files, err
		}
		r := &relay{from: from, to: to, prompts: o.ranks == 1 || rank == 0 && isTerminal(to.file)}
		if o.label {
			r.label = fmt.Appendf(nil, "[%d] ", rank)
		}
		files, o.pipes = append(files, end), append(o.pipes, from)
		o.running.Go(r.run)
	}
	return files, nil
}

// awaitEnd waits a while for every writer to close its pipe.
func (o *output) awaitEnd(limit time.Duration) {
	done := make(chan struct{})
	go func() {
		o.running.Wait()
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
	o.running.Wait()
	return o.stdout.failure
}

func (o *output) say(message string) { (&relay{to: o.stderr}).write([]byte(message)) }

// relay carries one stream of one rank.
type relay struct {
	from  *os.File
	to    *sink
	label []byte
	// prompts says that an unfinished line is shown when nothing follows it.
	prompts bool
	pending []byte
}

func (r *relay) run() {
	pipe, _ := r.from.SyscallConn()
	var ended bool
	// The buffer is taken only while data flows: most of a large job's pipes are idle.
	read := func(fd uintptr) bool {
		buffer := readBuffers.Get().(*[64 << 10]byte)
		defer readBuffers.Put(buffer)
		n, err := unix.Read(int(fd), buffer[:])
		if n > 0 {
			r.accept(buffer[:n])
			if r.prompts && len(r.pending) > 0 && quiet(fd) {
				r.flush()
			}
		}
		ended = n == 0
		return !errors.Is(err, unix.EAGAIN)
	}
	for !ended && pipe.Read(read) == nil {
	}
	// Past the deadline, take what the pipe holds: it is at most 1 MiB, whoever is still writing.
	_ = pipe.Control(func(fd uintptr) {
		for i := 0; i < 16 && !ended && read(fd); i++ {
		}
	})
	r.flush()
}

var readBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func quiet(fd uintptr) bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(promptDelay.Milliseconds()))
	return n <= 0 || err != nil
}

func (r *relay) accept(data []byte) {
	whole := bytes.LastIndexByte(data, '\n') + 1
	if whole > 0 {
		r.pending = append(r.pending, data[:whole]...)
		r.flush()
	}
	if r.pending = append(r.pending, data[whole:]...); len(r.pending) >= longestLine {
		r.flush()
	}
}

func (r *relay) flush() {
	if len(r.pending) > 0 {
		r.write(r.pending)
		r.pending = r.pending[:0]
	}
}

func (r *relay) write(text []byte) {
	r.to.Lock()
	defer r.to.Unlock()
	var out []byte
	if r.to.midLine != nil && r.to.midLine != r {
		out, r.to.midLine = append(out, '\n'), nil
	}
	for line := range bytes.Lines(text) {
		if r.to.midLine == nil {
			out = append(out, r.label...)
		}
		if out, r.to.midLine = append(out, line...), nil; line[len(line)-1] != '\n' {
			r.to.midLine = r
		}
	}
	if _, err := r.to.file.Write(out); err != nil {
		r.to.failure = err
	}
}
