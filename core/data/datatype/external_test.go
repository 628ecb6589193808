package datatype

import (
	"encoding/hex"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

func fromHex(t *testing.T, text string) []byte {
	bytes, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return bytes
}

// bufferOver lends bytes as elements of a type, until the test ends.
func bufferOver(t *testing.T, memory []byte, element *Type) Buffer {
	pin := new(runtime.Pinner)
	t.Cleanup(pin.Unpin)
	return Buffer{Addr: Borrow(pin, memory).Addr, Count: len(memory) / element.Extent, Type: element}
}

func TestAnyPartOfAnExternalStreamHasReversedElements(t *testing.T) {
	eachSample(t, func(s sample) {
		wanted := []byte{}
		for _, e := range s.entries {
			element := slices.Clone(s.bytesOf(e))
			if e.basic.Handle == abi.TypeLong {
				element = element[:4]
			}
			slices.Reverse(element)
			wanted = append(wanted, element...)
		}
		external := s.External()
		require.Equal(t, len(wanted), external.Size(), "seed %d", s.seed)
		require.Equal(t, s.Size(), s.Type.NativeBytes(len(wanted)), "seed %d", s.seed)
		from := s.random.IntN(len(wanted) + 1)
		got := make([]byte, s.random.IntN(len(wanted)-from+1))
		external.Pack(got, from)
		require.Equal(t, wanted[from:from+len(got)], got, "seed %d", s.seed)
	})
}

func TestLongStreamsOfMixedSizesSurviveConversionInPieces(t *testing.T) {
	record, err := Struct([]int{1, 1}, []int{0, 8}, []*Type{Lookup(abi.TypeChar), Lookup(abi.TypeDouble)})
	require.NoError(t, err)
	original := slices.Repeat(fromHex(t, "0100000000000000 0203040506070809"), 200_000)
	copied := make([]byte, len(original))
	bufferOver(t, original, record).External().CopyTo(bufferOver(t, copied, record).External())
	require.True(t, slices.Equal(original, copied))
}

func TestExternalFormsOfKnownValues(t *testing.T) {
	for _, c := range []struct {
		name             string
		handle           abi.Datatype
		native, external string
		// rounds says that the external value has more bits than the native one holds.
		rounds bool
	}{
		{name: "-2", handle: abi.TypeLong, native: "feffffffffffffff", external: "fffffffe"},
		{name: "2^32-2", handle: abi.TypeUnsignedLong, native: "feffffff00000000", external: "fffffffe"},
		{name: "a euro sign", handle: abi.TypeWchar, native: "ac200000", external: "20ac"},
		{name: "1+2i", handle: abi.TypeComplex, native: "0000803f 00000040", external: "3f800000 40000000"},
		{name: "-1.5", native: "00000000000000c0 ffbf", external: "bfff 800000000000 0000000000000000"},
		{name: "1+2^-63", native: "0100000000000080 ff3f", external: "3fff 000000000000 0002000000000000"},
		{name: "a subnormal", native: "0100000000000000 0000", external: "0000 000000000000 0002000000000000"},
		{name: "infinity", native: "0000000000000080 ff7f", external: "7fff 000000000000 0000000000000000"},
		{
			name: "a tie down", rounds: true,
			native: "0000000000000080 ff3f", external: "3fff 000000000000 0001000000000000",
		},
		{
			name: "a tie up", rounds: true,
			native: "0200000000000080 ff3f", external: "3fff 000000000000 0003000000000000",
		},
		{
			name: "almost 2", rounds: true,
			native: "0000000000000080 0040", external: "3fff ffffffffffff ffffffffffffffff",
		},
		{
			name: "a NaN", rounds: true,
			native: "0100000000000080 ff7f", external: "7fff 000000000000 0000000000000001",
		},
	} {
		native, external := fromHex(t, c.native), fromHex(t, c.external)
		element := Lookup(c.handle)
		if element == nil {
			element = Lookup(abi.TypeLongDouble)
			if !element.holdsX87() {
				continue
			}
			native = append(native, make([]byte, element.Size-len(native))...)
		}
		decoded := make([]byte, element.Size)
		bufferOver(t, decoded, element).External().Unpack(external, 0)
		require.Equal(t, native, decoded, c.name)
		if !c.rounds {
			encoded := make([]byte, len(external))
			bufferOver(t, native, element).External().Pack(encoded, 0)
			require.Equal(t, external, encoded, c.name)
		}
	}
}

func TestOnlyDisplacementsInElementsShrink(t *testing.T) {
	long := Lookup(abi.TypeLong)
	inElements, err := Vector(2, 1, 3, long)
	require.NoError(t, err)
	require.Equal(t, 16, inElements.External().Extent)
	inBytes, err := Hvector(2, 1, 24, long)
	require.NoError(t, err)
	require.Equal(t, 28, inBytes.External().Extent)
	require.Equal(t, 12, Lookup(abi.TypeDoubleInt).External().Extent)
}
