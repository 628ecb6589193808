package transport

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func takeAll(shared *sharedCopy, number uint32, from side) (pieces []int) {
	for {
		piece, ok := shared.take(number, from)
		if !ok {
			return pieces
		}
		pieces = append(pieces, piece)
	}
}

func TestEachPieceOfASharedCopyIsTakenOnce(t *testing.T) {
	var shared sharedCopy
	for _, pieces := range []int{1, 2, mostPieces + 1, 50_000} {
		number := shared.begin(pieces)
		helped := make(chan []int)
		go func() { helped <- takeAll(&shared, number, back) }()
		read := takeAll(&shared, number, front)
		written := <-helped
		slices.Reverse(written)

		all := slices.Concat(read, written)
		require.Len(t, all, pieces)
		for i, piece := range all {
			require.Equal(t, i, piece)
		}
	}
}

func TestALateSenderTakesNothingFromTheNextCopy(t *testing.T) {
	var shared sharedCopy
	first := shared.begin(2)
	takeAll(&shared, first, front)
	second := shared.begin(2)
	assert.Empty(t, takeAll(&shared, first, back))
	assert.Equal(t, []int{1, 0}, takeAll(&shared, second, back))
}

func TestPiecesAreFewAtAnySize(t *testing.T) {
	for total := leastShared; total < 1<<50; total = total*3 + 1 {
		pieces := (total-1)/pieceSize(total) + 1
		assert.True(t, pieces >= 2 && pieces <= mostPieces+1, "%d bytes are %d pieces", total, pieces)
	}
}
