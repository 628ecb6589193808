package site

import (
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/engine/onesided"
)

// nodeEngine is a node's embedded engine as its windows use it.
type nodeEngine struct {
	*local.Engine
	// near is nil for a rank that is alone.
	near *comm
}

// Poll moves the site's messages too, since the program may be spinning on a window until one has arrived.
func (n nodeEngine) Poll() {
	if n.near != nil {
		n.near.nudge()
	}
	n.Engine.Poll()
}

// Await shows the wait to the watcher.
func (n nodeEngine) Await(condition engine.Condition) {
	if n.near != nil {
		begun := n.near.engine.watcher.beginWait()
		defer n.near.engine.watcher.endWait(begun)
	}
	n.Engine.Await(condition)
}

// nodeWindow keeps its node open, since a window may outlast every communicator.
type nodeWindow struct {
	engine.Window
	node *node
}

func (w nodeWindow) Free() error {
	defer w.node.release()
	return w.Window.Free()
}

// newWindow is collective over a communicator of the node's engine.
func (n *node) newWindow(near engine.Comm, plan engine.WindowPlan) (engine.Window, error) {
	if n.windows == nil {
		n.windows = onesided.New(nodeEngine{Engine: n.engine, near: n.near})
	}
	made, err := n.windows.NewWindow(near, plan)
	if err != nil {
		return nil, err
	}
	n.hold()
	return nodeWindow{Window: made, node: n}, nil
}

// loneWindow is one of this rank alone. Open MPI 4 often has no component that will create such a window.
func (e *Engine) loneWindow(plan engine.WindowPlan) (engine.Window, error) {
	if e.lone == nil {
		job, err := local.NewJob(1)
		if err != nil {
			return nil, err
		}
		joined, err := local.Join(job, 0, e.options.Near)
		if err != nil {
			return nil, err
		}
		e.lone = &node{job: job, engine: joined, holds: 1}
	}
	return e.lone.newWindow(e.lone.engine.World(), plan)
}
