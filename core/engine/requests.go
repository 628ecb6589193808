package engine

import "cmp"

// Finished is a request whose outcome is known.
type Finished struct {
	Status Status
	Err    error
}

// Done is always true.
func (*Finished) Done() bool { return true }

// Wait gives the outcome.
func (f *Finished) Wait() (Status, error) { return f.Status, f.Err }

// Cancel comes too late.
func (*Finished) Cancel() {}

// Sent is the request of every send that was complete when it started. A caller need not keep it, or wait for it.
var Sent = &Finished{}

// All is a request that is complete when all of these are.
type All []Request

// Done tells whether every one is.
func (all All) Done() bool {
	for _, r := range all {
		if !r.Done() {
			return false
		}
	}
	return true
}

// Wait completes every one, and gives the first error.
func (all All) Wait() (_ Status, first error) {
	for _, r := range all {
		_, err := r.Wait()
		first = cmp.Or(first, err)
	}
	return Status{}, first
}

// Cancel does nothing, because only some of them might be withdrawn.
func (All) Cancel() {}

// Then is a request with a last step, which the thread that completes it takes.
type Then struct {
	Request
	Finish func(Status, error) (Status, error)
}

// Wait completes the request, and gives what Finish makes of its outcome.
func (t *Then) Wait() (Status, error) {
	status, err := t.Request.Wait()
	return t.Finish(status, err)
}

// After is a request that is followed by a step that cannot fail.
func After(r Request, step func()) Request {
	finish := func(status Status, err error) (Status, error) {
		step()
		return status, err
	}
	return &Then{Request: r, Finish: finish}
}
