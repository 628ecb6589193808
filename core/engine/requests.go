package engine

import "cmp"

// Finished is a request whose outcome is known.
type Finished struct {
	Status Status
	Err    error
}

func (*Finished) Done() bool              { return true }
func (f *Finished) Wait() (Status, error) { return f.Status, f.Err }
func (*Finished) Cancel()                 {}

// Sent is the request of every send that was complete when it started.
var Sent = &Finished{}

// All is a request that is complete when all of these are.
type All []Request

func (all All) Done() bool {
	for _, r := range all {
		if !r.Done() {
			return false
		}
	}
	return true
}

func (all All) Wait() (_ Status, first error) {
	for _, r := range all {
		_, err := r.Wait()
		first = cmp.Or(first, err)
	}
	return Status{}, first
}

func (All) Cancel() {}

// Then is a request with a last step, which the thread that completes it takes.
type Then struct {
	Request
	Finish func(Status, error) (Status, error)
}

func (t *Then) Wait() (Status, error) { return t.Finish(t.Request.Wait()) }

// After is a request that is followed by a step that cannot fail.
func After(r Request, step func()) Request {
	return &Then{r, func(status Status, err error) (Status, error) {
		step()
		return status, err
	}}
}
