package counts

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// attendance is how things stand with one collective. MPI lets any collective wait for all its ranks, so a correct
// program has none that must end before another rank can enter it.
type attendance struct {
	// missing lists the ranks that have not entered it, in order.
	missing      []int
	disagreement *fault.Error
	outlook      outlook
}

type collectiveKey struct{ comm, number uint64 }

// call gives a collective that the rank has entered lately.
func (view *Comm) call(number uint64) (CollectiveCall, bool) {
	if number > view.Collectives || view.Collectives-number >= uint64(len(view.Recent)) {
		return CollectiveCall{}, false
	}
	return view.Recent[len(view.Recent)-1-int(view.Collectives-number)], true
}

// plainKind is the same for a call and its large-count form.
func (c CollectiveCall) plainKind() string { return strings.TrimSuffix(c.Kind, "_c") }

// String leaves out the arguments of a collective that is only a step of the program's call.
func (c CollectiveCall) String() string {
	text := c.Call
	if strings.TrimSuffix(c.Call, "_c") != c.plainKind() {
		return text
	}
	if c.Bytes != None {
		text += " of " + fault.Count(c.Bytes, "byte")
	}
	if c.Root != None {
		text += fmt.Sprint(" at root ", c.Root)
	}
	return text
}

func (j *judge) attendanceAt(c *comm, number uint64) *attendance {
	key := collectiveKey{comm: c.ID, number: number}
	if j.attendances[key] == nil {
		j.attendances[key] = c.attendanceAt(number)
	}
	return j.attendances[key]
}

func (c *comm) attendanceAt(number uint64) *attendance {
	a := &attendance{outlook: possible}
	var first member
	var firstCall CollectiveCall
	for _, m := range c.members() {
		if m.view == nil {
			continue
		}
		if m.view.Collectives < number {
			a.missing = append(a.missing, m.world)
		}
		call, recent := m.view.call(number)
		// MPIs let ranks mix the calls that write a file together, and programs do.
		if !recent || a.disagreement != nil || m.view.Noun == "file" {
			continue
		}
		if first.view == nil {
			first = m
			firstCall = call
		}
		a.disagreement = c.disagreement(first.world, firstCall, m.world, call)
	}
	slices.Sort(a.missing)
	switch {
	case c.inconsistent:
		a.outlook = unknown
	case len(a.missing) > 0 || a.disagreement != nil:
		a.outlook = hopeless
	case c.unreported > 0:
		a.outlook = unknown
	}
	return a
}

func (c *comm) disagreement(rank int, own CollectiveCall, other int, theirs CollectiveCall) *fault.Error {
	remedy := "pass the same size, datatype and root on every rank"
	if own.plainKind() != theirs.plainKind() {
		remedy = "call each collective on every rank, in the same order; one of these two has probably skipped a call"
	} else if own.Root == theirs.Root && own.Bytes == theirs.Bytes {
		return nil
	}
	return fault.New(abi.ErrNotSame, "the ranks of %s disagree: rank %d called %v, but rank %d called %v",
		c.named().Name, rank, own, other, theirs).
		Fix("%s", remedy)
}
