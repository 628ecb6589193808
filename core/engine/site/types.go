package site

import (
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"

	"rankyoke/core/data/datatype"
)

// All data travels as bytes, so that any two of our types match wherever their sizes do.

// describe gives the count and the site's type for a buffer.
func (e *Engine) describe(buf datatype.Buffer) (count, t int) {
	if size := buf.Count * buf.Type.Size; buf.Type.Plain && size <= math.MaxInt32 {
		return size, e.byteType
	}
	return e.describeByType(buf)
}

func (e *Engine) describeByType(buf datatype.Buffer) (count, t int) {
	if buf.Count == 0 {
		return 0, e.byteType
	}
	if buf.Count > math.MaxInt32 {
		// Only the library's own copies are so long. One type serves all of a size, and is kept.
		if e.long[buf.Size()] == nil {
			e.long[buf.Size()] = datatype.Packed(buf.Size(), nil)
		}
		return 1, e.twin(e.long[buf.Size()])
	}
	return buf.Count, e.twin(buf.Type)
}

// ownTypes are the site's types that we keep. Those whose originals have been collected wait to be freed,
// because the collector's goroutine may not call MPI.
type ownTypes struct {
	live map[int]bool

	mu      sync.Mutex
	retired []int
}

func (o *ownTypes) retire(handle int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.retired = append(o.retired, handle)
}

func (o *ownTypes) takeRetired() (handles []int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	handles, o.retired = o.retired, nil
	return handles
}

func (e *Engine) freeTypes(handles []int) {
	for _, handle := range handles {
		delete(e.own.live, handle)
		e.change(typeFree, handle)
	}
}

// farewell runs at the start of the site's MPI_Finalize, whoever calls it. MPICH complains of types that are left.
func (e *Engine) farewell() {
	e.lock.Acquire()
	defer e.lock.Release()
	e.freeTypes(slices.Collect(maps.Keys(e.own.live)))
}

// twin is the site's type with the same bytes and extent. It is made on first use and lasts as long as ours.
func (e *Engine) twin(t *datatype.Type) int {
	if t.Twin == nil {
		e.freeTypes(e.own.takeRetired())
		t.Twin = &datatype.Twin{Handle: e.build(t)}
		runtime.AddCleanup(t.Twin, e.own.retire, t.Twin.Handle)
	}
	return t.Twin.Handle
}

func (e *Engine) build(t *datatype.Type) int {
	b := builder{engine: e}
	defer b.release()
	handle := e.result(typeResized, datatype.Rebuild(t, &b), t.LowerBound(), t.Extent)
	e.change(typeCommit, handle)
	e.own.live[handle] = true
	return handle
}

// builder implements datatype.Builder.
type builder struct {
	engine *Engine
	made   []int
}

func (b *builder) make(f function, values ...int) int {
	b.made = append(b.made, b.engine.result(f, values...))
	return b.made[len(b.made)-1]
}

func (b *builder) release() {
	for _, handle := range b.made {
		b.engine.change(typeFree, handle)
	}
}

func (b *builder) Byte() int { return b.engine.byteType }

func (b *builder) Repeat(inner, length, count, stride int) int {
	if stride == -1 {
		// Open MPI 4 takes this stride to mean "contiguous".
		return b.List(count, func(i int) (int, int, int) { return inner, length, -i })
	}
	return b.make(typeHvector, count, length, stride, inner)
}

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

func lend[T any](pin *runtime.Pinner, values []T) int { return int(datatype.Borrow(pin, values).Addr) }

func (e *Engine) lendHandles(pin *runtime.Pinner, handles []int) int {
	if e.wide {
		return lend(pin, handles)
	}
	narrow := make([]int32, len(handles))
	for i, handle := range handles {
		narrow[i] = int32(handle)
	}
	return lend(pin, narrow)
}
