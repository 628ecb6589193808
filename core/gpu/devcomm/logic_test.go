package devcomm

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/devcomm/ptx"
)

// However seldom a peer hears from an owner, it keeps no mapping of memory that had been freed by then. If it hears
// often enough, it drops no other.
func TestAPeerDropsTheMappingsOfWhatWasFreed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var o owner
	p := peer{mappings: map[uint64]abi.Addr{}}
	var nextID uint64
	for range 500 {
		var freed []uint64
		for range random.IntN(8) {
			nextID++
			p.mappings[nextID] = 1
			if random.IntN(4) > 0 {
				o.noteFree(nextID)
				freed = append(freed, nextID)
			}
		}
		stale := p.stale(&o)
		require.Subset(t, stale, freed)
		if len(freed) <= len(o.freed) {
			require.Len(t, stale, len(freed))
		}
		for _, id := range stale {
			delete(p.mappings, id)
		}
		p.frees = o.frees
	}
}

func TestTheLauncherChangesOnlyForARankThatIsLate(t *testing.T) {
	c := collective{proposals: []proposal{{}, {launched: true}, {arrival: 50 * time.Microsecond}}}
	assert.Equal(t, 1, c.launcher())
	c.proposals[2].arrival = time.Millisecond
	assert.Equal(t, 2, c.launcher())
}

func TestTheCopyKernelUsesTheWidestUnitThatItHas(t *testing.T) {
	for alignment, unit := range map[uint64]uint64{0: 16, 64: 16, 24: 8, 20: 4, 18: 1, 17: 1} {
		table := stripTable{alignment: alignment}
		assert.Equal(t, unit, table.unit(), alignment)
	}
}

func TestWhichCollectivesSuitNCCL(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*collective)
		suited bool
	}{
		"a large sum":       {change: func(*collective) {}, suited: true},
		"a small one":       {change: func(c *collective) { c.proposals[1].recv.size-- }},
		"a shared GPU":      {change: func(c *collective) { c.proposals[2].gpu = c.proposals[0].gpu }},
		"one rank may not":  {change: func(c *collective) { c.proposals[2].ncclAllowed = false }},
		"a scan":            {change: func(c *collective) { c.call.Kind = engine.Scan }},
		"short integers":    {change: func(c *collective) { c.proposals[0].scalar.Size = 2 }},
		"an op that it has": {change: func(c *collective) { c.proposals[0].scalar.Op = abi.OpMin }, suited: true},
		"one that it lacks": {change: func(c *collective) { c.proposals[0].scalar.Op = abi.OpBxor }},
	} {
		c := collective{call: &engine.Collective{Kind: engine.Reduce, Root: 1, Op: reduce.Op{Handle: abi.OpSum}}}
		for rank := range byte(3) {
			scalar := ptx.Scalar{Op: abi.OpSum, Class: 's', Size: 4}
			c.proposals = append(c.proposals, proposal{gpu: [16]byte{rank}, scalar: scalar, ncclAllowed: true})
		}
		c.proposals[1].recv.size = ncclLeastBytes
		test.change(&c)
		_, suited := c.suitsNCCL()
		assert.Equal(t, test.suited, suited, name)
	}
}

func TestASpanCoversAStripWhicheverWayItRuns(t *testing.T) {
	from, to := span(1000, datatype.Strip{At: 8, Size: 4, Stride: 10, Count: 3})
	assert.Equal(t, []abi.Addr{1008, 1032}, []abi.Addr{from, to})
	from, to = span(1000, datatype.Strip{At: 8, Size: 4, Stride: -10, Count: 3})
	assert.Equal(t, []abi.Addr{988, 1012}, []abi.Addr{from, to})
}
