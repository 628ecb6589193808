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
	ofSelf := m.Attributes.deleteAll(&m.Comms.self.object)
	ofWorld := m.Attributes.deleteAll(&m.Comms.world.object)
	var disagreement error
	if m.compares && m.Comms.openWorld != nil {
		disagreement = m.Collectives.agree(m.Comms.world, engine.Plainly(engine.Finalize), nil)
	}
	var unfinished error
	if m.Sessions.Open() == 0 {
		unfinished = m.CheckFinished()
		m.host.GPUBuffers.Close()
	}
	return cmp.Or(ofSelf, ofWorld, disagreement, unfinished)
}

// CheckFinished speaks of work that the program has left half done. It is for when no call can follow.
func (m *Calls) CheckFinished() error {
	return m.Windows.checkFinished()
}

// leftoversShown is how many of each kind a report lists.
const leftoversShown = 4

// Leftovers implements engine.Leftovers. It adds the requests that were never completed.
func (m *Calls) Leftovers(unreceived []deadlock.Message, count int) {
	// What is pending may belong to a session.
	if m.Sessions.Open() > 0 {
		return
	}
	var lines []string
	if count > 0 {
		lines = append(lines, fault.Count(count, "message")+" never received:")
	}
	for _, message := range unreceived[:min(len(unreceived), leftoversShown)] {
		lines = append(lines, "  "+message.Arrived())
	}
	forgotten := m.forgottenRequests()
	if len(forgotten) > 0 {
		lines = append(lines, fault.Count(len(forgotten), "request")+" never completed:")
	}
	for _, r := range forgotten[:min(len(forgotten), leftoversShown)] {
		lines = append(lines, "  "+r.purpose.String()+m.host.PlaceOf(r.site))
	}
	if lines == nil {
		return
	}
	var remedies []string
	if count > 0 {
		remedies = append(remedies, "give every send a receive")
	}
	if len(forgotten) > 0 {
		remedies = append(remedies, "wait for or free every request")
	}
	problem := fault.New(abi.ErrPending, "%s", strings.Join(lines, "\n")).Fix("%s", strings.Join(remedies, ", and "))
	if err := m.host.Checks.WarnOrFail(shm.AboutLeftovers, problem); err != nil {
		fault.Raise(err)
	}
}

// forgottenRequests leaves out the inactive ones, and the messages to nobody, which hold nothing.
func (m *Calls) forgottenRequests() (forgotten []*request) {
	m.Front.TakeOver()
	for _, r := range m.Requests.pending.all() {
		if r.Request != nil && r.Request != engine.Request(withNobody) {
			forgotten = append(forgotten, r)
		}
	}
	return forgotten
}
