package datatype

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

// model is a type map as the standard writes it: the place and size of every basic element.
type model struct {
	*Type
	entries [][2]int
}

func (m *model) add(part model, length, at int) {
	for i := range length {
		for _, e := range part.entries {
			m.entries = append(m.entries, [2]int{at + i*part.Extent + e[0], e[1]})
		}
	}
}

func draw(t *testing.T, random *rand.Rand, depth int) (m model) {
	if depth == 0 {
		return []model{
			{Byte, [][2]int{{0, 1}}}, {Lookup(abi.TypeDouble), [][2]int{{0, 8}}},
			{Lookup(abi.TypeShortInt), [][2]int{{0, 2}, {4, 4}}}, {Lookup(abi.TypeDoubleInt), [][2]int{{0, 8}, {8, 4}}},
		}[random.IntN(4)]
	}
	old, count, length, stride := draw(t, random, depth-1), random.IntN(5), random.IntN(4), random.IntN(9)-3
	var err error
	switch random.IntN(3) {
	case 0:
		m.Type, err = Vector(count, length, stride, old.Type)
		for i := range count {
			m.add(old, length, i*stride*old.Extent)
		}
	case 1:
		m.Type, err = Resized(old.Type, stride, 8*stride)
		m.add(old, 1, 0)
	default:
		var lengths []int32
		var places []int
		var types []*Type
		for range count {
			part, length, at := draw(t, random, random.IntN(depth)), random.IntN(3), 4*random.IntN(12)-8
			lengths, places, types = append(lengths, int32(length)), append(places, at), append(types, part.Type)
			m.add(part, length, at)
		}
		m.Type, err = Struct(lengths, places, types)
	}
	require.NoError(t, err)
	return m
}

func TestAnyPartOfAStreamAgreesWithTheTypeMap(t *testing.T) {
	var pin runtime.Pinner
	defer pin.Unpin()
	memory := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(memory)
	middle, compared := Borrow(&pin, memory).Addr+1<<19, 0
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		element, count := draw(t, random, 1+random.IntN(4)), 1+random.IntN(3)
		var whole model
		whole.add(element, count, 0)
		wanted := []byte{}
		for i, e := range whole.entries {
			basics, exact := element.Basics(len(wanted))
			require.True(t, basics == i && exact && element.Bytes(i) == len(wanted), "seed %d", seed)
			wanted = append(wanted, memory[1<<19+e[0]:][:e[1]]...)
		}
		buf := Buffer{Addr: middle, Count: count, Type: element.Type}
		require.Equal(t, len(wanted), buf.Size(), "seed %d", seed)
		from := random.IntN(len(wanted) + 1)
		got := make([]byte, random.IntN(len(wanted)-from+1))
		buf.Pack(got, from)
		require.Equal(t, wanted[from:from+len(got)], got, "seed %d", seed)
		across := make([]byte, len(got))
		element.WalkAcross(from, len(got), func(s Strip, at, step int) {
			for i := range s.Count {
				copy(across[at+i*step:], memory[1<<19+s.At+i*s.Stride:][:s.Size])
			}
		})
		require.Equal(t, got, across, "seed %d", seed)
		if flat, ok := buf.Flat(); ok && len(wanted) > 0 {
			require.Equal(t, wanted, flat.Run(0, len(wanted)), "seed %d", seed)
		}
		compared += len(got)
	}
	require.Greater(t, compared, 30_000)
}

func TestStridedTypesAreWalkedInRuns(t *testing.T) {
	box, err := Subarray([]int32{1000, 1000, 1000}, []int32{500, 1000, 1000}, []int32{1, 0, 0}, abi.OrderC, Lookup(abi.TypeDouble))
	require.NoError(t, err)
	face, err := Subarray([]int32{1000, 1000, 1000}, []int32{1000, 1000, 2}, []int32{0, 0, 7}, abi.OrderC, Lookup(abi.TypeDouble))
	require.NoError(t, err)
	for array, wanted := range map[*Type]Strip{box: {8e6, 4e9, 8e9, 1}, face: {56, 16, 8000, 1e6}} {
		var strips []Strip
		array.Walk(0, array.Size, func(s Strip) { strips = append(strips, s) })
		require.Equal(t, []Strip{wanted}, strips)
	}
}

// Two types have one signature if they list the same basic types, however they were built.
func TestSignaturesDependOnTheSequenceAlone(t *testing.T) {
	basic := []*Type{Lookup(abi.TypeInt), Lookup(abi.TypeFloat), Lookup(abi.TypeUnsigned)}
	var build func(random *rand.Rand, parts []*Type) *Type
	build = func(random *rand.Rand, parts []*Type) *Type {
		if len(parts) == 1 {
			return parts[0]
		}
		cut := 1 + random.IntN(len(parts)-1)
		made, err := Struct([]int32{1, 1}, []int{0, 4 * cut}, []*Type{build(random, parts[:cut]), build(random, parts[cut:])})
		require.NoError(t, err)
		return made
	}
	missed := 0
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 1))
		element := make([]*Type, 1+random.IntN(4))
		for i := range element {
			element[i] = basic[random.IntN(len(basic))]
		}
		all := slices.Repeat(element, 1+random.IntN(9))
		sent := all[:1+random.IntN(len(all))]
		taken, size := build(random, element), 4*len(sent)
		require.Equal(t, Matching, taken.Compare(build(random, sent).Signature(size), size), "seed %d", seed)

		at := random.IntN(len(sent))
		sent[at] = basic[(slices.Index(basic, sent[at])+1)%len(basic)]
		if taken.Compare(build(random, sent).Signature(size), size) == Matching {
			missed++
		}
	}
	require.LessOrEqual(t, missed, 1, "a hash of 16 bits misses one in 65,000")
}
