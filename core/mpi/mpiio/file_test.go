package mpiio

import (
	"bytes"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// alone is a communicator of one rank, with what files need of one.
type alone struct{ engine.Comm }

func (alone) Rank() int                 { return 0 }
func (alone) Size() int                 { return 1 }
func (alone) Dup() (engine.Comm, error) { return alone{}, nil }
func (alone) Free()                     {}

// Run has nothing to do for the calls that work in place.
func (alone) Run(call *engine.Collective) error {
	if call.Send.List != nil {
		call.Send.Block(0).CopyTo(call.Recv.Block(0))
	}
	return nil
}

func openOnNFS(client *nfsClient, mode int) *File {
	system := fileSystem{cached: true, locksAreShared: !client.localLocks}
	return &File{Comm: alone{}, Mode: mode, View: defaultView(), storage: client, system: system, readable: true}
}

func openOnDisk(t *testing.T, path string) *File {
	f, err := Open(alone{}, path, abi.ModeCreate|abi.ModeRdwr)
	require.NoError(t, err)
	return f
}

func access(f *File, way Way, offset int, data []byte) (int, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	return f.Do(Access{Way: way | At, Offset: offset, Buffer: datatype.Borrow(&pin, data)})
}

// interleaving deals a file's bytes to writers in turn, a piece at a time. Each writes its own number, from 1.
type interleaving struct{ writers, piece, turns int }

func (in interleaving) wanted() []byte {
	var turn []byte
	for writer := range in.writers {
		turn = append(turn, bytes.Repeat([]byte{byte(writer + 1)}, in.piece)...)
	}
	return bytes.Repeat(turn, in.turns)
}

// write writes one writer's bytes in calls of random size and kind, and closes the file.
func (in interleaving) write(t *testing.T, f *File, writer int, random *rand.Rand) {
	piece, _ := datatype.Contiguous(in.piece, datatype.Byte)
	spaced, _ := datatype.Resized(piece, 0, in.piece*in.writers)
	view := ViewArguments{Displacement: writer * in.piece, Etype: datatype.Byte, Filetype: spaced}
	assert.NoError(t, f.SetView(view, nil))
	data := bytes.Repeat([]byte{byte(writer + 1)}, in.piece*in.turns)
	for done := 0; done < len(data); {
		n := 1 + random.IntN(len(data)-done)
		way := []Way{Write, Write | All}[random.IntN(2)]
		_, err := access(f, way, done, data[:n])
		assert.NoError(t, err)
		done += n
	}
	assert.NoError(t, f.Close())
}

// writeAtOnce has every writer write at the same time, through a handle of its own.
func writeAtOnce(t *testing.T, seed uint64, open func() *File) (wanted []byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	in := interleaving{writers: 2 + random.IntN(3), piece: []int{1, 4, 100, 5000}[random.IntN(4)]}
	in.turns = 1 + random.IntN(40_000/in.piece)
	var writers sync.WaitGroup
	for writer := range in.writers {
		f := open()
		own := rand.New(rand.NewPCG(seed, uint64(writer)))
		writers.Go(func() { in.write(t, f, writer, own) })
	}
	writers.Wait()
	return in.wanted()
}

func TestInterleavedWritesSurviveOnNFS(t *testing.T) {
	for seed := range uint64(40) {
		server := newServer(nil)
		wanted := writeAtOnce(t, seed, func() *File {
			client := server.mount()
			client.localLocks = seed%2 == 1
			return openOnNFS(client, abi.ModeRdwr)
		})
		require.True(t, bytes.Equal(wanted, server.bytes), "seed %d", seed)
	}
}

func TestWritesOnTheServerSurviveThoseOfItsClients(t *testing.T) {
	for seed := range uint64(20) {
		server := newServer(nil)
		opened := 0
		wanted := writeAtOnce(t, seed, func() *File {
			client := server.mount()
			f := openOnNFS(client, abi.ModeRdwr)
			if opened%2 == 1 {
				f.storage = onServer{nfsClient: client}
				f.system = fileSystem{exported: true}
			}
			opened++
			return f
		})
		require.True(t, bytes.Equal(wanted, server.bytes), "seed %d", seed)
	}
}

func TestInterleavedWritesSurviveOnDisk(t *testing.T) {
	for seed := range uint64(40) {
		path := t.TempDir() + "/data"
		wanted := writeAtOnce(t, seed, func() *File {
			f := openOnDisk(t, path)
			f.system.local = seed%4 != 0
			return f
		})
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.True(t, bytes.Equal(wanted, got), "seed %d", seed)
	}
}

// This shows that the other tests could fail.
func TestFakeNFSLosesWritesThatTakeNoLock(t *testing.T) {
	server := newServer(nil)
	in := interleaving{writers: 2, piece: 4, turns: 100}
	files := []*File{openOnNFS(server.mount(), abi.ModeRdwr), openOnNFS(server.mount(), abi.ModeRdwr)}
	for writer, f := range files {
		f.system = fileSystem{}
		in.write(t, f, writer, rand.New(rand.NewPCG(1, 0)))
	}
	require.NotEqual(t, in.wanted(), server.bytes)
}

func TestSmallPiecesTakeFewRequestsOnNFS(t *testing.T) {
	server := newServer(nil)
	in := interleaving{writers: 2, piece: 4, turns: 100_000}
	in.write(t, openOnNFS(server.mount(), abi.ModeRdwr), 0, rand.New(rand.NewPCG(1, 0)))
	require.Less(t, server.writes, in.turns/100)
}

func TestSyncShowsAnotherNodesWrites(t *testing.T) {
	for _, mode := range []int{abi.ModeRdonly, abi.ModeRdwr} {
		server := newServer([]byte("old"))
		reader, writer := openOnNFS(server.mount(), mode), openOnNFS(server.mount(), abi.ModeRdwr)
		got := make([]byte, 20)
		n, err := access(reader, Read, 0, got)
		require.NoError(t, err)
		require.Equal(t, "old", string(got[:n]))

		_, err = access(writer, Write, 0, []byte("new and longer"))
		require.NoError(t, err)
		require.NoError(t, writer.Sync())
		require.NoError(t, reader.Sync())
		size, err := reader.Size()
		require.NoError(t, err)
		require.Equal(t, len("new and longer"), size)
		n, err = access(reader, Read, 0, got)
		require.NoError(t, err)
		require.Equal(t, "new and longer", string(got[:n]))
	}
}

func TestPreallocatingNeverCutsAnotherNodesWrites(t *testing.T) {
	server := newServer(nil)
	stale, writer := openOnNFS(server.mount(), abi.ModeRdwr), openOnNFS(server.mount(), abi.ModeRdwr)
	_, err := access(writer, Write, 0, []byte("results"))
	require.NoError(t, err)
	require.NoError(t, stale.Preallocate(3))
	require.Equal(t, "results", string(server.bytes))
}

func TestFailuresOfNFSAreReported(t *testing.T) {
	noLocks := newServer(nil).mount()
	noLocks.lockError = unix.ENOLCK
	f := openOnNFS(noLocks, abi.ModeRdwr)
	_, err := access(f, Write, 0, []byte("data"))
	require.Error(t, err)
	require.Contains(t, fault.From(err).Remedy, "lockd")
	require.Equal(t, abi.ErrIo, fault.Class(f.Close()))

	full := newServer(nil).mount()
	full.writeError = unix.EDQUOT
	f = openOnNFS(full, abi.ModeRdwr)
	_, err = access(f, Write, 0, []byte("data"))
	require.NoError(t, err)
	require.Equal(t, abi.ErrQuota, fault.Class(f.Close()))
}

func TestMountOptionsTellWhetherLocksAreShared(t *testing.T) {
	const mounts = `25 1 254:0 / / rw,relatime shared:1 - ext4 /dev/vda rw
61 25 0:52 / /home rw,relatime shared:9 - nfs4 files:/home rw,vers=4.2,hard,proto=tcp,local_lock=none,addr=192.0.2.1
62 25 0:53 / /old\040data rw - nfs files:/old rw,vers=3,hard,nolock,proto=tcp,local_lock=all,addr=192.0.2.1
`
	require.True(t, locksReachServer(mounts, unix.Mkdev(0, 52)))
	require.False(t, locksReachServer(mounts, unix.Mkdev(0, 53)))
	require.False(t, locksReachServer(mounts, unix.Mkdev(0, 5)))
}

func TestAReusedDescriptorIsLeftAlone(t *testing.T) {
	folder := t.TempDir()
	for _, paths := range []struct{ ours, theirs string }{
		{ours: folder + "/ours", theirs: folder + "/theirs"},
		{ours: folder + "/same", theirs: folder + "/same"},
		{ours: os.DevNull, theirs: folder + "/theirs"},
	} {
		f := openOnDisk(t, paths.ours)
		number := f.storage.(*descriptor).number
		require.NoError(t, os.WriteFile(paths.theirs, []byte("kept"), 0o600))
		theirs, err := unix.Open(paths.theirs, unix.O_RDWR, 0)
		require.NoError(t, err)
		require.NoError(t, unix.Dup3(theirs, number, 0))
		require.NoError(t, unix.Close(theirs))

		_, err = access(f, Write, 0, []byte("lost"))
		require.ErrorContains(t, err, "the program has closed")
		_, err = access(f, Read, 0, make([]byte, 4))
		require.Error(t, err)
		require.Error(t, f.SetSize(0))
		require.Error(t, f.Close())

		require.NoError(t, unix.Close(number), "the descriptor is still open")
		got, err := os.ReadFile(paths.theirs)
		require.NoError(t, err)
		require.Equal(t, "kept", string(got))
	}
}

func TestDeleteOnCloseFindsTheFileFromAnotherFolder(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(second+"/data", nil, 0o600))
	t.Chdir(first)
	f, err := Open(alone{}, "data", abi.ModeCreate|abi.ModeRdwr|abi.ModeDeleteOnClose)
	require.NoError(t, err)
	t.Chdir(second)
	require.NoError(t, f.Close())
	require.NoFileExists(t, first+"/data")
	require.FileExists(t, second+"/data")
}
