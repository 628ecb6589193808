package transport

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyRepeatedLossesOfTheCoreShowARival(t *testing.T) {
	const ms = time.Millisecond
	type yield struct{ start, length time.Duration }
	for name, c := range map[string]struct {
		yields []yield
		found  bool
	}{
		"a free core":             {yields: []yield{{start: ms, length: ms / 500}, {start: 2 * ms, length: ms / 500}}},
		"a peer's short turns":    {yields: []yield{{start: ms, length: ms / 10}, {start: 2 * ms, length: ms / 10}}},
		"one interruption":        {yields: []yield{{start: ms, length: 5 * ms}}},
		"interruptions far apart": {yields: []yield{{start: ms, length: 5 * ms}, {start: 100 * ms, length: 5 * ms}}},
		"a busy program": {
			yields: []yield{{start: ms, length: 3 * ms}, {start: 5 * ms, length: 3 * ms}},
			found:  true,
		},
	} {
		var r rival
		var now time.Duration
		for _, y := range c.yields {
			now = y.start + y.length
			r.noteYield(y.start, now)
		}
		assert.Equal(t, c.found, r.isPresent(now), name)
		assert.False(t, r.isPresent(now+time.Second), "%s, a second later", name)
	}
}
