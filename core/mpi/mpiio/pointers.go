package mpiio

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// sharedPointer is base plus a counter of all the bytes that single ranks have ever claimed.
// Collective calls never touch the counter: they add up the claims, and move base alike on every rank.
type sharedPointer struct {
	base int
	// claimed is this rank's part of the counter.
	claimed int
	// counter is used if the communicator has none in memory.
	counter counterFile
}

// claim returns the position of the next n bytes.
func (p *sharedPointer) claim(c engine.Comm, n int) (int, error) {
	before, err := p.addToCounter(c, n)
	if err != nil {
		return 0, err
	}
	p.claimed += n
	return p.base + before, nil
}

func (p *sharedPointer) addToCounter(c engine.Comm, n int) (before int, err error) {
	inMemory := c.Counter()
	if inMemory == nil {
		return p.counter.add(n)
	}
	after := inMemory.Add(int64(n))
	return int(after) - n, nil
}

// settle is collective, and returns the position once every rank's earlier claims are in.
func (p *sharedPointer) settle(c engine.Comm) (int, error) {
	claimed := []int{p.claimed}
	err := engine.Combine(c, engine.Allreduce, abi.OpSum, claimed)
	return p.base + claimed[0], err
}

// claimInOrder is collective, and gives each rank the n bytes that follow those of the ranks before it.
func (p *sharedPointer) claimInOrder(c engine.Comm, n int) (int, error) {
	upToHere := []int{n}
	err := engine.Combine(c, engine.Scan, abi.OpSum, upToHere)
	if err != nil {
		return 0, err
	}
	totals := []int{p.claimed, n}
	err = engine.Combine(c, engine.Allreduce, abi.OpSum, totals)
	earlierClaims, theseClaims := totals[0], totals[1]
	position := p.base + earlierClaims + upToHere[0] - n
	p.base += theseClaims
	return position, err
}

// Position is this rank's pointer, in etypes.
func (f *File) Position() int { return f.pointer / f.View.unit }

// SharedPosition is the shared pointer, in etypes.
func (f *File) SharedPosition() (int, error) {
	position, err := f.shared.claim(f.Comm, 0)
	return position / f.View.unit, err
}

// SeekOwn moves this rank's pointer.
func (f *File) SeekOwn(offset, whence int) error {
	position, err := f.seekTarget(f.pointer, offset, whence)
	if err == nil {
		f.pointer = position
	}
	return err
}

// SeekShared is collective.
func (f *File) SeekShared(offset, whence int) error {
	f.enter(seeking)
	now, err := f.shared.settle(f.Comm)
	if err != nil {
		return err
	}
	position, err := f.seekTarget(now, offset, whence)
	err = f.agree(err)
	if err == nil {
		f.shared.base += position - now
	}
	return err
}

func (f *File) seekTarget(now, offset, whence int) (int, error) {
	unit := f.View.unit
	switch whence {
	case abi.SeekSet:
		// The offset counts from the start already.
	case abi.SeekCur:
		offset += now / unit
	case abi.SeekEnd:
		size, err := f.Size()
		if err != nil {
			return 0, err
		}
		offset += f.View.end(size) / unit
	default:
		return 0, fault.New(abi.ErrArg, "whence is %d", whence).
			Fix("pass RYK_SEEK_SET, RYK_SEEK_CUR or RYK_SEEK_END, not the C library's")
	}
	return offset * unit, checkOffset("the new position", offset, unit)
}

// ByteOffset is where an offset in etypes lies in the file.
func (f *File) ByteOffset(offset int) (int, error) {
	err := f.View.checkRange(offset, 0)
	if err != nil {
		return 0, err
	}
	return f.View.locate(offset * f.View.unit), nil
}
