package mpi

import (
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/exact"
)

var (
	firstArray  = &role{buf: "x", count: "count"}
	secondArray = &role{buf: "y", count: "count"}
	exactResult = &role{buf: "result", count: "its length"}
)

// An array that cannot be read where it lies is copied so many bytes at a time.
const exactPiece = 1 << 20

// exactSum is one call's own, because other threads run while it waits for the other ranks.
type exactSum struct {
	exact.Accumulator
	rounded float64
}

var exactSums = sync.Pool{New: func() any { return new(exactSum) }}

// SumExact is collective, and gives the sum of all the ranks' values, rounded once.
func (cs *Collectives) SumExact(x abi.Ptr[float64], count int, total abi.Ptr[float64], comm abi.Comm) error {
	a := cs.calls.checkIntra(comm)
	terms := a.doubles(firstArray, x, count)
	out := a.doubles(exactResult, total, 1)
	if a.err != nil {
		return a.err
	}
	sum := exactSums.Get().(*exactSum)
	xs := readDoubles(terms)
	defer xs.copied.Release()
	for at := 0; at < terms.Size(); at += exactPiece {
		sum.Add(xs.piece(at))
	}
	return cs.roundOverRanks(sum, out, comm)
}

// DotExact is SumExact for the products of two arrays' values.
func (cs *Collectives) DotExact(x, y abi.Ptr[float64], count int, total abi.Ptr[float64], comm abi.Comm) error {
	a := cs.calls.checkIntra(comm)
	left := a.doubles(firstArray, x, count)
	right := a.doubles(secondArray, y, count)
	out := a.doubles(exactResult, total, 1)
	if a.err != nil {
		return a.err
	}
	sum := exactSums.Get().(*exactSum)
	xs, ys := readDoubles(left), readDoubles(right)
	defer xs.copied.Release()
	defer ys.copied.Release()
	for at := 0; at < left.Size(); at += exactPiece {
		sum.AddProducts(xs.piece(at), ys.piece(at))
	}
	return cs.roundOverRanks(sum, out, comm)
}

func (a *checker) doubles(r *role, values abi.Ptr[float64], count int) datatype.Buffer {
	return a.buffer(r, abi.Addr(values), count, abi.TypeDouble)
}

func (cs *Collectives) roundOverRanks(sum *exactSum, out datatype.Buffer, comm abi.Comm) error {
	defer exactSums.Put(sum)
	err := cs.sumIntegers(abi.AddrOf(sum.State[:]), len(sum.State), comm)
	// Rounding also empties the sum for its next use.
	sum.rounded = sum.Round()
	if err == nil {
		out.Unpack(abi.AddressOf(&sum.rounded).Bytes(out.Size()), 0)
	}
	return err
}

// doubleReader gives an array piece by piece.
type doubleReader struct {
	array datatype.Buffer
	// copied is nil if the array can be read where it lies.
	copied *datatype.Spare
}

func readDoubles(array datatype.Buffer) doubleReader {
	if flat, ok := array.Flat(); ok {
		return doubleReader{array: flat}
	}
	return doubleReader{array: array, copied: datatype.NewSpare(min(array.Size(), exactPiece))}
}

func (r doubleReader) piece(offset int) []float64 {
	size := min(r.array.Size()-offset, exactPiece)
	start := r.array.Addr + abi.Addr(offset)
	if r.copied != nil {
		r.array.Pack(r.copied.Bytes[:size], offset)
		start = abi.AddrOf(r.copied.Bytes)
	}
	return abi.Ptr[float64](start).Slice(size / 8)
}
