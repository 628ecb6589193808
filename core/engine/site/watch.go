package site

import (
	"runtime"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/engine"
)

// Watch asks for the engine's calls to pass through the layer that watches prebuilt programs, in capi/watch.
type Watch struct {
	// Layer is the path of that library.
	Layer string
	// Settings are for the node's watcher, as lines of NAME=value.
	Settings string
	// OwnNames says that the program knows its calls by their ryk_ names.
	OwnNames bool
}

// watcher holds the functions of capi/watch/site.c. A nil watcher does nothing.
type watcher struct {
	start, begin, end, spin int
	// kinds holds the name of each kind of collective, as a C string.
	kinds [engine.KindCount]abi.Text
}

// unwatchedProbe only makes the MPI's requests move, so it must not count as the program's polling.
var unwatchedProbe = need("Iprobe")

// attach sends the library's calls through the layer. It changes nothing if it fails.
func (l *Library) attach(w *Watch) (*watcher, error) {
	layer, err := openWith(w.Layer, 0)
	if err != nil {
		return nil, fault.New(abi.ErrOther, "this rank runs unwatched: %v", err).Fix("install Rankyoke again")
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	text := func(s string) int { return lend(&pin, append([]byte(s), 0)) }
	invoke(symbolIn(layer, "ryk_watch_attach"), &arguments{l.loaded, text(w.Settings), origin()})
	for f, name := range functionNames {
		if entry := symbolIn(layer, "PMPI_"+name); entry != 0 {
			l.entries[f] = entry
		}
	}
	l.entries[unwatchedProbe] = invoke(symbolIn(layer, "ryk_watch_unwatched"), &arguments{text("PMPI_Iprobe")})

	attached := &watcher{
		start: symbolIn(layer, "ryk_watch_start"),
		begin: symbolIn(layer, "ryk_watch_begin"),
		end:   symbolIn(layer, "ryk_watch_end"),
		spin:  symbolIn(layer, "ryk_watch_spin"),
	}
	for kind := range attached.kinds {
		attached.kinds[kind] = host.Keep(engine.Kind(kind).String())
	}
	return attached, nil
}

// started comes once the site's MPI has been initialized, by whomever.
func (w *watcher) started(ownNames bool) {
	if w != nil {
		invoke(w.start, &arguments{int(abi.Flag(ownNames))})
	}
}

// none is a root or a size that a collective does not have.
const none = -1

// beginCollective notes one that does not go straight to the site's MPI. Its result is for endWait.
// It gives the root and the size that the layer would find in the site's own call.
func (w *watcher) beginCollective(c *comm, call *engine.Collective) int {
	if w == nil {
		return 0
	}
	root, bytes := none, none
	if call.Kind.HasRoot() {
		root = call.Root
	}
	if call.Kind == engine.Bcast {
		bytes = call.Recv.Size()
	} else if call.Kind.Reduces() && call.Kind != engine.ReduceScatter {
		bytes = call.Send.Size()
	}
	return invoke(w.begin, &arguments{int(w.kinds[call.Kind]), c.handle, root, bytes})
}

// beginWait notes a wait in the node's memory, of which the counts say nothing. Its result is for endWait.
func (w *watcher) beginWait() int {
	if w == nil {
		return 0
	}
	return invoke(w.begin, &arguments{})
}

func (w *watcher) endWait(begun int) {
	if begun != 0 {
		invoke(w.end, &arguments{begun})
	}
}

// idled tells the layer, now and then, that the vain tests it sees are made for a call that blocks.
// A restful wait does not count, since another thread can cancel it.
func (w *watcher) idled(wait engine.Backoff) {
	const period = 16
	if w != nil && !wait.Restful && wait.Spins%period == 0 {
		invoke(w.spin, &arguments{int(abi.Flag(wait.Spins == period))})
	}
}

// nudge makes the site's pending requests move, the program's own too, by a probe that finds nothing.
func (c *comm) nudge() {
	e := c.engine
	r := e.newRequest()
	defer r.release()
	e.must(unwatchedProbe, e.AnySource, 0, c.handle, at(&r.flag), at(&r.status))
}
