package datatype

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

// drawList makes a struct of rising blocks that do not overlap. It is short or long, and may hold a type with gaps.
func drawList(t *testing.T, random *rand.Rand) (m model) {
	members := []model{basicModel(Byte), basicModel(Lookup(abi.TypeInt)), basicModel(Lookup(abi.TypeDouble))}
	if random.IntN(3) == 0 {
		members = append(members, pairModel(abi.TypeShortInt, abi.TypeShort, 4))
	}
	var lengths, places []int
	var types []*Type
	at := 0
	for range 2 + random.IntN([]int{4, 100, 4000}[random.IntN(3)]) {
		member := members[random.IntN(len(members))]
		length := 1 + random.IntN(2)
		lengths = append(lengths, length)
		places = append(places, at)
		types = append(types, member.Type)
		m.add(member, length, at)
		at += length*member.Extent + random.IntN(4)
	}
	var err error
	m.Type, err = Struct(lengths, places, types)
	require.NoError(t, err)
	return m
}

func TestLongListsAndArraysOfStructsAreCopiedExactly(t *testing.T) {
	var pin runtime.Pinner
	defer pin.Unpin()
	source := make([]byte, 8*copiedAtOnce)
	_, _ = rand.NewChaCha8([32]byte{}).Read(source)
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		element := drawList(t, random)
		count := 1 + random.IntN(len(source)/element.Extent)
		var whole model
		whole.add(element, count, 0)
		var addresses []int
		for _, e := range whole.entries {
			for i := range e.basic.Size {
				addresses = append(addresses, e.at+i)
			}
		}
		from := random.IntN(len(addresses))
		addresses = addresses[from:][:1+random.IntN(len(addresses)-from)]

		wantedStream := make([]byte, len(addresses))
		wantedMemory := make([]byte, len(source))
		for i, address := range addresses {
			wantedStream[i] = source[address]
			wantedMemory[address] = source[address]
		}
		stream := make([]byte, len(addresses))
		buf := Buffer{Addr: Borrow(&pin, source).Addr, Count: count, Type: element.Type}
		require.Zero(t, testing.AllocsPerRun(1, func() { buf.Pack(stream, from) }))
		require.True(t, bytes.Equal(wantedStream, stream), "seed %d", seed)

		memory := make([]byte, len(source))
		buf.Addr = Borrow(&pin, memory).Addr
		buf.Unpack(stream, from)
		require.True(t, bytes.Equal(wantedMemory, memory), "seed %d", seed)
	}
}
