package shm

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
)

func newJob(t *testing.T, ranks int) *Job {
	job, err := Create(ranks, 0)
	require.NoError(t, err)
	t.Cleanup(job.Close)
	return job
}

// attach gives another view of a job, with a descriptor of its own, as a rank has.
func attach(t *testing.T, job *Job) *Job {
	origin := "/proc/self/fd/" + strconv.Itoa(job.file.number)
	rank, err := open(openRegular(origin), origin, int(job.Size))
	require.NoError(t, err)
	return rank
}

// resident is how much memory the file holds.
func resident(t *testing.T, job *Job) int {
	var status unix.Stat_t
	require.NoError(t, unix.Fstat(job.file.number, &status))
	return int(status.Blocks) * 512
}

func TestReservationsNeverOverlapAndAllComeBack(t *testing.T) {
	job := newJob(t, 1)
	whole := job.free.spans[0]
	random := rand.New(rand.NewPCG(1, 2))
	var held []filePart
	for step := range 3000 {
		if len(held) > 0 && random.IntN(3000) < step {
			i := random.IntN(len(held))
			job.Release(held[i].offset, held[i].size)
			held = slices.Delete(held, i, i+1)
			continue
		}
		size := random.IntN(5 * Alignment)
		offset, err := job.Reserve(size)
		require.NoError(t, err)
		require.Zero(t, offset%Alignment)
		overlaps := func(p filePart) bool {
			return offset < p.offset+reservedSize(p.size) && p.offset < offset+reservedSize(size)
		}
		require.False(t, slices.ContainsFunc(held, overlaps))
		held = append(held, filePart{offset: offset, size: size})
	}
	for _, part := range held {
		job.Release(part.offset, part.size)
	}
	assert.Equal(t, []span{whole}, job.free.spans[:job.free.count])
}

func TestReleasedMemoryIsReturnedAndComesBackZeroed(t *testing.T) {
	const size = 4 << 20
	job := newJob(t, 1)
	offset, err := job.Reserve(size)
	require.NoError(t, err)
	memory, err := job.Map(offset, size)
	require.NoError(t, err)
	defer Unmap(memory, size)
	before := resident(t, job)
	bytes := unsafe.Slice((*byte)(memory), size)
	copy(bytes, slices.Repeat([]byte{1}, size))
	require.GreaterOrEqual(t, resident(t, job), before+size/2)

	job.Release(offset, size)
	assert.LessOrEqual(t, resident(t, job), before)
	again, err := job.Reserve(size)
	require.NoError(t, err)
	assert.Equal(t, offset, again)
	assert.False(t, slices.Contains(bytes, 1))
}

func TestAReservationThatCannotFitIsRefused(t *testing.T) {
	job := newJob(t, 1)
	for _, size := range []int{-1, MaxBytes, MaxBytes + 1} {
		_, err := job.Reserve(size)
		assert.ErrorContains(t, err, "has no room")
	}
}

func TestADescriptorThatTheProgramTookOverIsLeftAlone(t *testing.T) {
	job := newJob(t, 1)
	rank := attach(t, job)
	defer rank.Close()
	path := filepath.Join(t.TempDir(), "results")
	require.NoError(t, os.WriteFile(path, []byte("results"), 0o600))
	own := openRegular(path)
	taken := rank.file.number
	require.NoError(t, unix.Dup3(own, taken, 0))
	require.NoError(t, unix.Close(own))

	assert.True(t, rank.Discard(job.EngineOffset(), Alignment))
	assert.NotEqual(t, taken, rank.file.number)
	require.NoError(t, unix.Close(taken))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "results", string(text))
}

func TestTheCreatorThatLostItsDescriptorSaysSo(t *testing.T) {
	job := newJob(t, 1)
	require.NoError(t, unix.Close(job.file.number))
	_, err := job.Map(0, Alignment)
	assert.ErrorContains(t, err, "the program has closed descriptor")
}

func TestMappingsStopShortOfTheKernelsLimit(t *testing.T) {
	const limit = 3000
	kernels := mappingLimitPath
	t.Cleanup(func() { mappingLimitPath = kernels })
	mappingLimitPath = filepath.Join(t.TempDir(), "max_map_count")
	require.NoError(t, os.WriteFile(mappingLimitPath, fmt.Appendln(nil, limit), 0o600))
	budget.unchecked = 0
	job := newJob(t, 1)
	var all []unsafe.Pointer
	memory, err := job.Map(0, 1)
	for err == nil {
		all = append(all, memory)
		memory, err = job.Map(0, 1)
	}
	used, _ := countMappings()
	for _, memory := range slices.Backward(all) {
		Unmap(memory, 1)
	}
	assert.ErrorContains(t, err, "memory mappings, and the system allows")
	assert.InDelta(t, limit-spareMappings, used, spareMappings/4)
	memory, err = job.Map(0, 1)
	require.NoError(t, err)
	Unmap(memory, 1)
}

func TestAnotherRankReachesABlockOfTheHeap(t *testing.T) {
	const size = 3 * Alignment
	job := newJob(t, 2)
	heap := NewHeap(job)
	start := heap.Allocate(size)
	require.NotZero(t, start)
	copy((start + 1000).Bytes(5), "hello")
	place, found := job.Locate(start+1000, size-1000)
	require.True(t, found)

	other := attach(t, job)
	defer other.Close()
	views := NewViews(other)
	defer views.Close()
	there, reached := views.Reach(place)
	require.True(t, reached)
	assert.NotEqual(t, start+1000, there)
	assert.Equal(t, "hello", string(there.Bytes(5)))
	again, _ := views.Reach(place)
	assert.Equal(t, there, again)

	_, found = job.Locate(start+1000, size-999)
	assert.False(t, found, "past the end")
	_, found = job.Locate(abi.AddressOf(heap), 1)
	assert.False(t, found, "private memory")
	_, found = newJob(t, 1).Locate(start, 1)
	assert.False(t, found, "another job")
}

func TestViewsAreBounded(t *testing.T) {
	job := newJob(t, 2)
	views := NewViews(job)
	defer views.Close()
	for i := range 1000 {
		views.Trim()
		_, reached := views.Reach(Place{part: filePart{offset: uint64(i) * Alignment, size: 1}})
		require.True(t, reached)
		require.LessOrEqual(t, len(views.byPart), 2*viewsPerRank+1)
	}
}

func TestTheHeapReusesOrReturnsWhatIsFreed(t *testing.T) {
	const size = mostSpareBytes / 4
	job := newJob(t, 1)
	heap := NewHeap(job)
	var blocks []abi.Addr
	for range 8 {
		start := heap.Allocate(size)
		clear(start.Bytes(size))
		blocks = append(blocks, start)
	}
	full := resident(t, job)
	for _, start := range blocks {
		require.True(t, heap.Free(start))
	}
	assert.LessOrEqual(t, resident(t, job), full-4*size)
	assert.False(t, heap.Free(blocks[7]), "a second time")
	assert.Equal(t, blocks[7], heap.Allocate(size))
	assert.Zero(t, heap.Allocate(MaxBytes/2), "more than the machine has")
}
