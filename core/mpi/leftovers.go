package mpi

import (
	"cmp"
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
	err := cmp.Or(m.Attributes.deleteAll(&m.Comms.self.object), m.Attributes.deleteAll(&m.Comms.world.object))
	if m.compares && m.Comms.openWorld != nil {
		err = cmp.Or(err, m.Collectives.agree(m.Comms.world, engine.Plainly(engine.Finalize), nil))
	}
	return err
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
	for _, r := range m.Requests.pending.all() {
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
	for _, c := range []*communicator{m.Comms.world, m.Comms.self} {
		if c.Identity() == identity {
			return c.title()
		}
	}
	for _, c := range m.Comms.made.all() {
		if (*c).name != "" && (*c).Identity() == identity {
			return (*c).title()
		}
	}
	return ""
}
