package datatype

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

// entry is a basic element of a type map.
type entry struct {
	at    int
	basic *Type
}

// model is a type with its type map as the standard writes it.
type model struct {
	*Type
	entries []entry
}

// add appends a block of another type's elements.
func (m *model) add(part model, length, at int) {
	for i := range length {
		for _, e := range part.entries {
			m.entries = append(m.entries, entry{at: at + i*part.Extent + e.at, basic: e.basic})
		}
	}
}

func basicModel(t *Type) model { return model{Type: t, entries: []entry{{basic: t}}} }

func pairModel(pair, value abi.Datatype, indexAt int) model {
	entries := []entry{{basic: Lookup(value)}, {at: indexAt, basic: Lookup(abi.TypeInt)}}
	return model{Type: Lookup(pair), entries: entries}
}

// drawModel makes a random type, of constructors that are nested to a depth.
func drawModel(t *testing.T, random *rand.Rand, depth int) (m model) {
	if depth == 0 {
		leaves := []model{
			basicModel(Byte), basicModel(Lookup(abi.TypeDouble)), basicModel(Lookup(abi.TypeLong)),
			pairModel(abi.TypeShortInt, abi.TypeShort, 4), pairModel(abi.TypeDoubleInt, abi.TypeDouble, 8),
		}
		return leaves[random.IntN(len(leaves))]
	}
	old := drawModel(t, random, depth-1)
	count := random.IntN(5)
	stride := random.IntN(9) - 3
	var err error
	switch random.IntN(3) {
	case 0:
		length := random.IntN(4)
		m.Type, err = Vector(count, length, stride, old.Type)
		for i := range count {
			m.add(old, length, i*stride*old.Extent)
		}
	case 1:
		m.Type, err = Resized(old.Type, stride, 8*stride)
		m.add(old, 1, 0)
	default:
		lengths, places, types := make([]int, count), make([]int, count), make([]*Type, count)
		for i := range count {
			part := drawModel(t, random, random.IntN(depth))
			lengths[i] = random.IntN(3)
			places[i] = 4*random.IntN(12) - 8
			types[i] = part.Type
			m.add(part, lengths[i], places[i])
		}
		m.Type, err = Struct(lengths, places, types)
	}
	require.NoError(t, err)
	return m
}

// sample is a few elements of a random type, in the middle of random memory.
type sample struct {
	Buffer
	seed    uint64
	random  *rand.Rand
	entries []entry
}

func (s sample) bytesOf(e entry) []byte { return (s.Addr + abi.Addr(e.at)).Bytes(e.basic.Size) }

// eachSample also makes sure that the samples are not mostly empty.
func eachSample(t *testing.T, visit func(sample)) {
	var pin runtime.Pinner
	defer pin.Unpin()
	memory := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(memory)
	middle := Borrow(&pin, memory).Addr + abi.Addr(len(memory)/2)
	total := 0
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		element := drawModel(t, random, 1+random.IntN(4))
		buf := Buffer{Addr: middle, Count: 1 + random.IntN(3), Type: element.Type}
		var whole model
		whole.add(element, buf.Count, 0)
		visit(sample{Buffer: buf, seed: seed, random: random, entries: whole.entries})
		total += buf.Size()
	}
	require.Greater(t, total, 100_000)
}

func TestAnyPartOfAStreamAgreesWithTheTypeMap(t *testing.T) {
	eachSample(t, func(s sample) {
		wanted := []byte{}
		for i, e := range s.entries {
			basics, whole := s.Type.Basics(len(wanted))
			require.True(t, basics == i && whole && s.Type.Bytes(i) == len(wanted), "seed %d", s.seed)
			wanted = append(wanted, s.bytesOf(e)...)
		}
		require.Equal(t, len(wanted), s.Size(), "seed %d", s.seed)

		from := s.random.IntN(len(wanted) + 1)
		got := make([]byte, s.random.IntN(len(wanted)-from+1))
		s.Pack(got, from)
		require.Equal(t, wanted[from:from+len(got)], got, "seed %d", s.seed)

		across := make([]byte, len(got))
		s.Type.WalkAcross(from, len(got), func(strip Strip, at, step int) {
			for i := range strip.Count {
				copy(across[at+i*step:], s.Run(strip.At+i*strip.Stride, strip.Size))
			}
		})
		require.Equal(t, got, across, "seed %d", s.seed)

		if flat, ok := s.Flat(); ok && len(wanted) > 0 {
			require.Equal(t, wanted, flat.Run(0, len(wanted)), "seed %d", s.seed)
		}
	})
}

func TestSpanIsThatOfTheTypeMap(t *testing.T) {
	eachSample(t, func(s sample) {
		var wanted [2]int
		if len(s.entries) > 0 {
			wanted = [2]int{math.MaxInt, math.MinInt}
		}
		for _, e := range s.entries {
			wanted = [2]int{min(wanted[0], e.at), max(wanted[1], e.at+e.basic.Size)}
		}
		from, to := s.Type.Span(s.Count)
		require.Equal(t, wanted, [2]int{from, to}, "seed %d", s.seed)
	})
	_, to := Lookup(abi.TypeDouble).Span(math.MaxInt)
	require.Equal(t, MaxBytes+8, to)
}

func TestStridedTypesAreWalkedInRuns(t *testing.T) {
	for _, c := range []struct {
		subsizes, starts []int
		wanted           Strip
	}{
		{
			subsizes: []int{500, 1000, 1000}, starts: []int{1, 0, 0},
			wanted: Strip{At: 8e6, Size: 4e9, Stride: 8e9, Count: 1},
		},
		{
			subsizes: []int{1000, 1000, 2}, starts: []int{0, 0, 7},
			wanted: Strip{At: 56, Size: 16, Stride: 8000, Count: 1e6},
		},
	} {
		box, err := Subarray([]int{1000, 1000, 1000}, c.subsizes, c.starts, abi.OrderC, Lookup(abi.TypeDouble))
		require.NoError(t, err)
		var strips []Strip
		box.Walk(0, box.Size, func(s Strip) { strips = append(strips, s) })
		require.Equal(t, []Strip{c.wanted}, strips)
	}
}

func TestConstructorsRefuseCountsThatWouldOverflow(t *testing.T) {
	double := Lookup(abi.TypeDouble)
	for _, huge := range []int{1 << 61, 1 << 62, math.MaxInt} {
		list := []int{huge}
		for i, construct := range []func() (*Type, error){
			func() (*Type, error) { return Contiguous(huge, double) },
			func() (*Type, error) { return Vector(2, 1, -huge, double) },
			func() (*Type, error) { return Hvector(huge, 1, 0, double) },
			func() (*Type, error) { return Indexed([]int{1}, list, double) },
			func() (*Type, error) { return Struct(list, []int{0}, []*Type{double}) },
			func() (*Type, error) { return Resized(double, huge, huge) },
			func() (*Type, error) { return Subarray(list, list, list, abi.OrderC, double) },
			func() (*Type, error) { return Subarray(list, []int{1}, []int{0}, abi.OrderC, double) },
		} {
			_, err := construct()
			require.Error(t, err, "constructor %d with %d", i, huge)
		}
	}
}

// nest joins types of 4 bytes into structs of random shape.
func nest(t *testing.T, random *rand.Rand, parts []*Type) *Type {
	if len(parts) == 1 {
		return parts[0]
	}
	cut := 1 + random.IntN(len(parts)-1)
	halves := []*Type{nest(t, random, parts[:cut]), nest(t, random, parts[cut:])}
	made, err := Struct([]int{1, 1}, []int{0, 4 * cut}, halves)
	require.NoError(t, err)
	return made
}

// Two types have one signature if they list the same basic types, however they were built.
func TestSignaturesDependOnTheSequenceAlone(t *testing.T) {
	basic := []*Type{Lookup(abi.TypeInt), Lookup(abi.TypeFloat), Lookup(abi.TypeUnsigned)}
	missed := 0
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 1))
		element := make([]*Type, 1+random.IntN(4))
		for i := range element {
			element[i] = basic[random.IntN(len(basic))]
		}
		all := slices.Repeat(element, 1+random.IntN(9))
		sent := all[:1+random.IntN(len(all))]
		size := 4 * len(sent)
		taken := nest(t, random, element)
		require.Equal(t, Matching, taken.Compare(nest(t, random, sent).Signature(size), size), "seed %d", seed)

		at := random.IntN(len(sent))
		sent[at] = basic[(slices.Index(basic, sent[at])+1)%len(basic)]
		if taken.Compare(nest(t, random, sent).Signature(size), size) == Matching {
			missed++
		}
	}
	require.LessOrEqual(t, missed, 1, "a hash of 16 bits misses one in 65,000")
}

func TestLargeSparesAreReusedOrReturned(t *testing.T) {
	first := NewSpare(largeSpare)
	first.Release()
	require.Same(t, first, NewSpare(largeSpare))

	var held []*Spare
	for range 3 * idleLimit / largeSpare {
		held = append(held, NewSpare(largeSpare))
	}
	for _, s := range held {
		s.Release()
	}
	require.Equal(t, idleLimit, largeSpares.bytes)
	NewSpare(idleLimit + 1).Release()
	require.LessOrEqual(t, largeSpares.bytes, idleLimit)
}
