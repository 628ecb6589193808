package mpi

import (
	"cmp"
	"fmt"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// BeforeFinalize runs the delete callbacks of the predefined communicators, with which libraries clean up.
func (m *Calls) BeforeFinalize() error {
	defer m.host.GPUBuffers.Close()
	err := cmp.Or(m.deleteAll(&m.self.labels, m.self.handle), m.deleteAll(&m.world.labels, m.world.handle))
	if m.compares && m.openWorld != nil {
		err = cmp.Or(err, m.agree(m.world, engine.Plainly(engine.Finalize), nil))
	}
	return err
}

// purpose is what a report can say of a request. Collectives and file accesses leave it zero.
type purpose struct {
	peer, tag int32
	message   bool
	mode      Mode
}

func (p purpose) String() string {
	switch {
	case !p.message:
		return "a collective or a file access"
	case p.mode == incoming:
		return deadlock.Message{Peer: int(p.peer), Tag: int(p.tag)}.Receive()
	}
	return fmt.Sprintf("a send to rank %d with tag %d", p.peer, p.tag)
}

// Leftovers implements engine.Leftovers. It adds the requests that were never completed.
func (m *Calls) Leftovers(unreceived []deadlock.Message, count int) {
	const shown = 4
	var lines, requests []string
	list := func(count int, noun, fate string, items []string) {
		if count > 0 {
			lines = append(append(lines, fault.Count(count, noun)+" never "+fate+":"), items[:min(len(items), shown)]...)
		}
	}
	var messages []string
	for _, message := range unreceived {
		messages = append(messages, "  "+message.Arrived())
	}
	list(count, "message", "received", messages)
	pending := 0
	for _, r := range m.requests.all() {
		if r.Request != nil && r.Request != engine.Request(withNobody) {
			if pending++; pending <= shown {
				requests = append(requests, "  "+r.purpose.String())
			}
		}
	}
	if list(pending, "request", "completed", requests); lines == nil {
		return
	}
	problem := fault.New(abi.ErrPending, "%s", strings.Join(lines, "\n")).Fix("give every send a receive, and wait for or free every request")
	if err := m.host.Checks.WarnOrFail(shm.AboutLeftovers, problem); err != nil {
		fault.Raise(err)
	}
}

// NameOf is the program's name for a communicator, or empty.
func (m *Calls) NameOf(identity uint64) string {
	for _, c := range []*communicator{m.world, m.self} {
		if c.Identity() == identity {
			return c.title()
		}
	}
	for _, c := range m.comms.all() {
		if (*c).name != "" && (*c).Identity() == identity {
			return (*c).title()
		}
	}
	return ""
}
