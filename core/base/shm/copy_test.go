package shm

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// Both runs lie in one array, so they often overlap, and a stray write shows.
func TestCopiesDoWhatGosDoes(t *testing.T) {
	const longest = 2 * longCopy
	random := rand.New(rand.NewPCG(1, 2))
	before := make([]byte, 4*longest)
	for i := range before {
		before[i] = byte(random.Uint32())
	}
	copies := map[string]func(dst, src []byte){"Copy": Copy, "Overwrite": Overwrite, "Stream": Stream}
	for name, ours := range copies {
		for n := range longest {
			to := random.IntN(len(before) - n)
			from := random.IntN(len(before) - n)
			wanted := bytes.Clone(before)
			copy(wanted[to:to+n], wanted[from:from+n])
			got := bytes.Clone(before)
			ours(got[to:to+n], got[from:from+n])
			require.True(t, bytes.Equal(wanted, got), "%s of %d bytes from %d to %d", name, n, from, to)
		}
	}
}
