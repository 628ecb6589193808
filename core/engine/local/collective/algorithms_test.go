package collective_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/engine/local/collective"
)

// BenchmarkAlgorithms times every algorithm at every size, for the table in choice.go. Each rank is a thread on a core
// of its own, and a barrier separates the calls. It reports the median call, in microseconds, as the mean of the ranks
// and on the slowest. Run it with -benchtime 100x.
func BenchmarkAlgorithms(b *testing.B) {
	for kind, candidates := range collective.Candidates {
		for ranks := 2; candidates != nil && ranks <= runtime.NumCPU(); ranks *= 2 {
			for bytes := 128; bytes <= 1<<20; bytes *= 2 {
				p := point{kind: engine.Kind(kind), ranks: ranks, bytes: bytes}
				name := strings.Fields(engine.Plainly(p.kind).String())[0]
				b.Run(fmt.Sprint(name, "/", ranks, "/", bytes), p.compare)
			}
		}
	}
}

type point struct {
	kind         engine.Kind
	ranks, bytes int
}

func (p point) compare(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for _, c := range collective.Candidates[p.kind] {
		if p.bytes < c.LeastBytes || p.bytes > c.MostBytes || p.ranks > c.MaxRanks {
			continue
		}
		undo := c.Force(p.kind)
		times := p.timeOnEachRank(b)
		undo()
		total := 0.0
		for _, t := range times {
			total += t
		}
		b.ReportMetric(total/float64(p.ranks), c.Name)
		b.ReportMetric(slices.Max(times), c.Name+"-slowest")
	}
}

func (p point) timeOnEachRank(b *testing.B) []float64 {
	before := runtime.GOMAXPROCS(p.ranks + 1)
	defer runtime.GOMAXPROCS(before)
	job, err := local.NewJob(p.ranks)
	require.NoError(b, err)
	times := make([]float64, p.ranks)
	var running sync.WaitGroup
	for rank := range p.ranks {
		attached, err := shm.Attach(job.Address())
		require.NoError(b, err)
		e, err := local.Join(attached, rank, local.Options{SingleCopy: true, Lock: new(engine.Lock)})
		require.NoError(b, err)
		defer e.Close()
		running.Go(func() {
			pinToCore(b, rank)
			times[rank] = p.medianCall(b, e.World())
		})
	}
	running.Wait()
	job.Close()
	return times
}

// pinToCore takes the nth of the allowed cores. The thread ends with its goroutine.
func pinToCore(b *testing.B, n int) {
	runtime.LockOSThread()
	var allowed, own unix.CPUSet
	assert.NoError(b, unix.SchedGetaffinity(0, &allowed))
	for cpu, seen := 0, 0; seen < allowed.Count(); cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		if seen == n {
			own.Set(cpu)
		}
		seen++
	}
	assert.NoError(b, unix.SchedSetaffinity(0, &own))
}

func (p point) medianCall(b *testing.B, world engine.Comm) float64 {
	var pin runtime.Pinner
	defer pin.Unpin()
	double := datatype.Lookup(abi.TypeDouble)
	room := func() datatype.Buffer {
		buf := datatype.Borrow(&pin, slices.Repeat([]float64{1}, p.ranks*p.bytes/8))
		return datatype.Buffer{Addr: buf.Addr, Count: p.bytes / 8, Type: double}
	}
	call := engine.Collective{Kind: p.kind}
	call.Send.Buffer = room()
	call.Recv.Buffer = room()
	if p.kind.Reduces() {
		call.Op, _ = reduce.Lookup(abi.OpSum, double, p.bytes)
	}
	barrier := engine.Collective{Kind: engine.Barrier}
	// The first calls touch new pages.
	const warmUp = 20
	times := make([]time.Duration, warmUp+b.N)
	for i := range times {
		barrierErr := world.Run(&barrier)
		start := time.Now()
		err := world.Run(&call)
		times[i] = time.Since(start)
		if err != nil || barrierErr != nil {
			b.Error(err, barrierErr)
		}
	}
	times = times[warmUp:]
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1e6
}
