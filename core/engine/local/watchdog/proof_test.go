package watchdog

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProof(t *testing.T) {
	at := func(wait, count uint32) looks { return looks(wait)<<32 | looks(count) }
	const never = -1
	for name, c := range map[string]struct {
		// other is what rank 0, which keeps waiting, sees of rank 1 at each look.
		other    []looks
		provedAt int
	}{
		"both wait":                  {other: []looks{at(1, 1), at(1, 2), at(1, 3)}, provedAt: 2},
		"the other looks slowly":     {other: []looks{at(1, 1), at(1, 2), at(1, 2), at(1, 3)}, provedAt: 3},
		"the other begins late":      {other: []looks{0, at(1, 1), at(1, 2), at(1, 3)}, provedAt: 3},
		"the other's count wraps":    {other: []looks{at(1, math.MaxUint32), at(1, 0), at(1, 1)}, provedAt: 2},
		"the other ends":             {other: []looks{at(1, 1), at(1, 2), departed, departed, departed}, provedAt: 4},
		"the other computes":         {other: []looks{0, 0, 0, 0, 0}, provedAt: never},
		"the other has left a wait":  {other: []looks{at(1, 5), at(1, 6), at(1, 6), at(1, 6)}, provedAt: never},
		"the other has short waits":  {other: []looks{at(1, 1), at(1, 2), at(2, 3), at(3, 9)}, provedAt: never},
		"the other starts a thread":  {other: []looks{at(1, 1), at(1, 2), 0, 0}, provedAt: never},
		"the other waits once again": {other: []looks{at(1, 1), at(2, 3), at(2, 4), at(2, 5)}, provedAt: 3},
	} {
		var p proof
		var own looks
		for i, other := range c.other {
			own = own.oneMore(7)
			assert.Equal(t, i == c.provedAt, p.observe([]looks{own, other}), "%s, look %d", name, i)
		}
	}
}
