package site

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"rankyoke/core/data/datatype"
)

// describe gives the count and the site's type for a buffer.
func (e *Engine) describe(buf datatype.Buffer) (count, t int) {
	if size := buf.Count * buf.Type.Size; buf.Type.Plain && size <= e.countLimit {
		return size, e.byteType
	}
	return e.describeByType(buf)
}

func (e *Engine) describeByType(buf datatype.Buffer) (count, t int) {
	switch {
	case buf.Count == 0:
		return 0, e.byteType
	case buf.Count > e.countLimit:
		return 1, e.twin(e.runs.of(buf.Count, buf.Type))
	}
	return buf.Count, e.twin(buf.Type)
}

// twins are the site's types that we keep. Those whose originals have been collected wait to be freed,
// because the collector's goroutine may not call MPI.
type twins struct {
	live map[int]bool

	mu      sync.Mutex
	retired []int
}

func (t *twins) retire(handle int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.retired = append(t.retired, handle)
}

func (t *twins) takeRetired() (handles []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	handles = t.retired
	t.retired = nil
	return handles
}

func (e *Engine) freeTypes(handles []int) {
	for _, handle := range handles {
		delete(e.twins.live, handle)
		e.change(typeFree, handle)
	}
}

// farewell runs at the start of the site's MPI_Finalize, whoever calls it. MPICH complains of types that are left.
func (e *Engine) farewell() {
	e.lock.Acquire()
	defer e.lock.Release()
	e.freeTypes(slices.Collect(maps.Keys(e.twins.live)))
}

// twin is the site's type with the same bytes and extent. It is made on first use and lasts as long as ours.
func (e *Engine) twin(t *datatype.Type) int {
	if t.Twin == nil {
		e.freeTypes(e.twins.takeRetired())
		t.Twin = &datatype.Twin{Handle: e.build(t)}
		runtime.AddCleanup(t.Twin, e.twins.retire, t.Twin.Handle)
	}
	return t.Twin.Handle
}

func (e *Engine) build(t *datatype.Type) int {
	b := builder{engine: e}
	defer b.release()
	handle := e.result(typeResized, datatype.Rebuild(t, &b), t.LowerBound(), t.Extent)
	e.change(typeCommit, handle)
	e.twins.live[handle] = true
	return handle
}

// builder makes the site's types, and frees them all at once.
type builder struct {
	engine *Engine
	made   []int
}

func (b *builder) make(f function, values ...int) int {
	handle := b.engine.result(f, values...)
	b.made = append(b.made, handle)
	return handle
}

func (b *builder) release() {
	for _, handle := range b.made {
		b.engine.change(typeFree, handle)
	}
}

// Byte implements datatype.Builder.
func (b *builder) Byte() int { return b.engine.byteType }

// Repeat implements datatype.Builder.
func (b *builder) Repeat(inner, length, count, stride int) int {
	if stride == -1 {
		// Open MPI 4 takes this stride to mean "contiguous".
		return b.List(count, func(i int) (int, int, int) { return inner, length, -i })
	}
	return b.make(typeHvector, count, length, stride, inner)
}

// List implements datatype.Builder.
func (b *builder) List(n int, part func(i int) (inner, length, at int)) int {
	var pin runtime.Pinner
	defer pin.Unpin()
	lengths, places, types := make([]int32, n), make([]int, n), make([]int, n)
	for i := range n {
		var length int
		types[i], length, places[i] = part(i)
		lengths[i] = int32(length)
	}
	return b.make(typeStruct, n, lend(&pin, lengths), lend(&pin, places), b.engine.lendHandles(&pin, types))
}

// lend gives the address of an array, which stays valid until pin is unpinned.
func lend[T any](pin *runtime.Pinner, values []T) int { return int(datatype.Borrow(pin, values).Addr) }

func (e *Engine) lendHandles(pin *runtime.Pinner, handles []int) int {
	if !e.IntHandles {
		return lend(pin, handles)
	}
	narrow := make([]int32, len(handles))
	for i, handle := range handles {
		narrow[i] = int32(handle)
	}
	return lend(pin, narrow)
}
