package engine

import (
	"cmp"
	"encoding/json"
	"runtime"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// These are collectives on the library's own values. Those of any length travel as JSON, with rank 0 as the root.

// InPlace stands for the send buffer of a call that works in place.
var InPlace = datatype.Blocks{Buffer: datatype.Buffer{Addr: abi.InPlace, Type: datatype.Byte}}

func whole[T any](pin *runtime.Pinner, values []T) datatype.Blocks {
	return datatype.Blocks{Buffer: datatype.Borrow(pin, values)}
}

// Reduction is the call that combines integers in place. They must be pinned until it is over.
func Reduction(pin *runtime.Pinner, kind Kind, op abi.Op, values []int) *Collective {
	buf := whole(pin, values)
	buf.Count = len(values)
	buf.Type = datatype.Lookup(abi.TypeInt64T)
	bound, _ := reduce.Lookup(op, buf.Type, buf.Size())
	return &Collective{Kind: kind, Send: buf, Recv: buf, Op: bound}
}

// Combine reduces integers in place.
func Combine(c Comm, kind Kind, op abi.Op, values []int) error {
	var pin runtime.Pinner
	defer pin.Unpin()
	call := Reduction(&pin, kind, op, values)
	return c.Run(call)
}

// Extremes gives the least and the greatest of the ranks' numbers, in one reduction.
// They are equal if the ranks agree.
func Extremes(c Comm, own int) (least, greatest int, err error) {
	both := []int{own, -own}
	err = Combine(c, Allreduce, abi.OpMax, both)
	return -both[1], both[0], err
}

// Trade gives rank r the values of out[r], which must hold no pointer, and returns what each rank gave this one.
func Trade[T any](c Comm, out [][]T) ([][]T, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	lengths := make([]int, c.Size())
	call := Collective{Kind: Alltoall, Send: InPlace, Recv: whole(&pin, lengths)}
	call.Recv.Count /= c.Size()
	for rank := range out {
		lengths[rank] = len(out[rank])
	}
	if err := c.Run(&call); err != nil {
		return nil, err
	}
	in := make([][]T, c.Size())
	call = Collective{Kind: Alltoall}
	for rank := range in {
		in[rank] = make([]T, lengths[rank])
		call.Send.List = append(call.Send.List, datatype.Borrow(&pin, out[rank]))
		call.Recv.List = append(call.Recv.List, datatype.Borrow(&pin, in[rank]))
	}
	err := c.Run(&call)
	return in, err
}

// BcastSlice gives every rank the root's values, which must hold no pointer.
func BcastSlice[T any](c Comm, values []T, root int) error {
	var pin runtime.Pinner
	defer pin.Unpin()
	return c.Run(&Collective{Kind: Bcast, Root: root, Recv: whole(&pin, values)})
}

// Share gives every rank each rank's value, which must hold no pointer.
func Share[T any](c Comm, value T) ([]T, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	all := make([]T, c.Size())
	all[c.Rank()] = value
	blocks := datatype.Blocks{Buffer: datatype.Borrow(&pin, all)}
	blocks.Count /= c.Size()
	err := c.Run(&Collective{Kind: Allgather, Send: InPlace, Recv: blocks})
	return all, err
}

// BcastValue gives every rank the root's value.
func BcastValue[T any](c Comm, value *T, root int) error {
	text := encode(value)
	length := []int{len(text)}
	if err := BcastSlice(c, length, root); err != nil {
		return err
	}
	if c.Rank() != root {
		text = make([]byte, length[0])
	}
	if err := BcastSlice(c, text, root); err != nil {
		return err
	}
	var fresh T
	err := json.Unmarshal(text, &fresh)
	*value = fresh
	return err
}

// FirstToDiffer finds the first rank whose text is not rank 0's, and gives both texts. There must be one.
func FirstToDiffer(c Comm, own string) (rank int, theirs, first string, err error) {
	first = own
	firstErr := BcastValue(c, &first, 0)
	lowest := []int{c.Rank()}
	if own == first {
		lowest[0] = c.Size() - 1
	}
	lowestErr := Combine(c, Allreduce, abi.OpMin, lowest)
	theirs = own
	theirsErr := BcastValue(c, &theirs, lowest[0])
	return lowest[0], theirs, first, cmp.Or(firstErr, lowestErr, theirsErr)
}

// GatherValues gives rank 0 every rank's value.
func GatherValues[T any](c Comm, value T) ([]T, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	text := encode(value)
	lengths, err := Share(c, len(text))
	if err != nil {
		return nil, err
	}
	if c.Rank() != 0 {
		lengths = nil
	}
	all := packed(&pin, lengths)
	if err := c.Run(&Collective{Kind: Gather, Varying: true, Send: whole(&pin, text), Recv: all}); err != nil {
		return nil, err
	}
	values := make([]T, len(lengths))
	for rank, length := range lengths {
		if err := json.Unmarshal(all.Block(rank).Run(0, length), &values[rank]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// ScatterValues gives each rank its own of rank 0's values.
func ScatterValues[T any](c Comm, values []T) (own T, err error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	texts := make([][]byte, len(values))
	lengths := make([]int, c.Size())
	for rank, value := range values {
		texts[rank] = encode(value)
		lengths[rank] = len(texts[rank])
	}
	all := packed(&pin, lengths)
	for rank, text := range texts {
		all.Block(rank).Unpack(text, 0)
	}
	if err := BcastSlice(c, lengths, 0); err != nil {
		return own, err
	}
	text := make([]byte, lengths[c.Rank()])
	if err := c.Run(&Collective{Kind: Scatter, Varying: true, Send: all, Recv: whole(&pin, text)}); err != nil {
		return own, err
	}
	err = json.Unmarshal(text, &own)
	return own, err
}

// packed is new memory for blocks of these lengths, one after another.
func packed(pin *runtime.Pinner, lengths []int) datatype.Blocks {
	offsets := make([]int, len(lengths))
	total := 0
	for rank, length := range lengths {
		offsets[rank] = total
		total += length
	}
	return datatype.Blocks{Buffer: datatype.Borrow(pin, make([]byte, total)), Counts: lengths, Displs: offsets}
}

func encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // only a type that JSON cannot hold fails
	}
	return text
}
