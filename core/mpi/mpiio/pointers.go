package mpiio

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// sharedPointer is base plus a counter of all the bytes that single ranks have ever claimed.
// Collective calls never touch the counter: they add up the claims, and move base alike on every rank.
type sharedPointer struct {
	base    int
	claimed int // by this rank
}

// claim returns the position of the next n bytes.
func (f *File) claim(n int) (_ int, err error) {
	var before int
	if counter := f.Comm.Counter(); counter != nil {
		before = int(counter.Add(int64(n))) - n
	} else if before, err = f.counter.add(n); err != nil {
		return 0, err
	}
	f.shared.claimed += n
	return f.shared.base + before, nil
}

// settle is collective, and returns the position once every rank's earlier claims are in.
func (p *sharedPointer) settle(c engine.Comm) (int, error) {
	claimed := []int{p.claimed}
	err := engine.Combine(c, engine.Allreduce, abi.OpSum, claimed)
	return p.base + claimed[0], err
}

// claimInOrder is collective, and gives each rank the n bytes that follow those of the ranks before it.
func (p *sharedPointer) claimInOrder(c engine.Comm, n int) (int, error) {
	upToHere, totals := []int{n}, []int{p.claimed, n}
	if err := engine.Combine(c, engine.Scan, abi.OpSum, upToHere); err != nil {
		return 0, err
	}
	err := engine.Combine(c, engine.Allreduce, abi.OpSum, totals)
	position := p.base + totals[0] + upToHere[0] - n
	p.base += totals[1]
	return position, err
}

// Position is a pointer, in etypes.
func (f *File) Position(shared bool) (position int, err error) {
	if position = f.pointer; shared {
		position, err = f.claim(0)
	}
	return position / f.View.Etype.Size, err
}

// SeekOwn moves this rank's pointer.
func (f *File) SeekOwn(offset, whence int) error {
	position, err := f.target(f.pointer, offset, whence)
	if err == nil {
		f.pointer = position
	}
	return err
}

// SeekShared is collective.
func (f *File) SeekShared(offset, whence int) error {
	now, err := f.shared.settle(f.Comm)
	if err != nil {
		return err
	}
	position, err := f.target(now, offset, whence)
	if err = f.agree(err); err == nil {
		f.shared.base += position - now
	}
	return err
}

func (f *File) target(now, offset, whence int) (int, error) {
	unit := f.View.Etype.Size
	switch whence {
	case abi.SeekSet:
	case abi.SeekCur:
		offset += now / unit
	case abi.SeekEnd:
		size, err := f.Size()
		if err != nil {
			return 0, err
		}
		offset += f.View.end(size) / unit
	default:
		return 0, fault.New(abi.ErrArg, "whence is %d", whence).Fix("pass RYK_SEEK_SET, RYK_SEEK_CUR or RYK_SEEK_END, not the C library's")
	}
	return offset * unit, checkOffset("the new position", offset, unit)
}

// ByteOffset is where an offset in etypes lies in the file.
func (f *File) ByteOffset(offset int) (int, error) {
	if err := checkOffset("offset", offset, f.View.Etype.Size); err != nil {
		return 0, err
	}
	return f.View.Locate(offset * f.View.Etype.Size), nil
}
