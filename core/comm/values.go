package comm

import (
	"encoding/json"
	"runtime"

	"rankyoke/core/abi"
	"rankyoke/core/datatype"
	"rankyoke/core/engine"
)

// These are collectives on the library's own values. Those of any length travel as JSON, with rank 0 as the root.

// Share gives every rank each rank's value, which must hold no pointer.
func Share[T any](c engine.Comm, value T) ([]T, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	all := make([]T, c.Size())
	all[c.Rank()] = value
	blocks := datatype.Blocks{Buffer: datatype.Borrow(&pin, all)}
	blocks.Count /= c.Size()
	return all, c.Allgather(datatype.Buffer{Addr: abi.InPlace, Type: datatype.Byte}, blocks)
}

// BcastValue gives every rank the root's value.
func BcastValue[T any](c engine.Comm, value *T, root int) error {
	var pin runtime.Pinner
	defer pin.Unpin()
	text := encode(value)
	length := []int{len(text)}
	if err := c.Bcast(datatype.Borrow(&pin, length), root); err != nil {
		return err
	}
	if c.Rank() != root {
		text = make([]byte, length[0])
	}
	if err := c.Bcast(datatype.Borrow(&pin, text), root); err != nil {
		return err
	}
	var fresh T
	err := json.Unmarshal(text, &fresh)
	*value = fresh
	return err
}

// GatherValues gives rank 0 every rank's value.
func GatherValues[T any](c engine.Comm, value T) ([]T, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	text := encode(value)
	lengths, err := Share(c, int32(len(text)))
	if err != nil {
		return nil, err
	}
	if c.Rank() != 0 {
		lengths = nil
	}
	all := packed(&pin, lengths)
	if err := c.Gather(datatype.Borrow(&pin, text), all, 0); err != nil {
		return nil, err
	}
	values := make([]T, len(lengths))
	for rank, length := range lengths {
		if err := json.Unmarshal(all.Block(rank).Run(0, int(length)), &values[rank]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// ScatterValues gives each rank its own of rank 0's values.
func ScatterValues[T any](c engine.Comm, values []T) (own T, err error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	texts, lengths := make([][]byte, len(values)), make([]int32, c.Size())
	for rank, value := range values {
		texts[rank] = encode(value)
		lengths[rank] = int32(len(texts[rank]))
	}
	all := packed(&pin, lengths)
	for rank, text := range texts {
		all.Block(rank).Unpack(text, 0)
	}
	if err := c.Bcast(datatype.Borrow(&pin, lengths), 0); err != nil {
		return own, err
	}
	text := make([]byte, lengths[c.Rank()])
	if err := c.Scatter(all, datatype.Borrow(&pin, text), 0); err != nil {
		return own, err
	}
	return own, json.Unmarshal(text, &own)
}

// packed is new memory for blocks of these lengths, one after another.
func packed(pin *runtime.Pinner, lengths []int32) datatype.Blocks {
	offsets := make([]int32, len(lengths))
	var total int32
	for rank, length := range lengths {
		offsets[rank], total = total, total+length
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
