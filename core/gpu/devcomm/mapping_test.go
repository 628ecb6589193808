//go:build cu

package devcomm

import (
	"bytes"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

// sharedSize spans several of the staging pages.
const sharedSize = 2*pageSize + 100

// rerun runs this test in another process, with more in its environment.
func rerun(t *testing.T, env ...string) {
	t.Helper()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), env...)
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%v: %s", env, output)
}

func buildFakeDriver(t *testing.T) (folder string) {
	folder = t.TempDir()
	gcc := exec.Command("gcc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", folder+"/libcuda.so.1",
		"driver.c", "memory.c", "kernels.c")
	gcc.Dir = filepath.Join("..", "..", "..", "bindings_test", "fakes")
	output, err := gcc.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return folder
}

func startGPU(t *testing.T) *Buffers {
	runtime.LockOSThread()
	require.NoError(t, new(cuda.Context).Enter())
	return New(Options{IPC: true, Warn: func(string) {}})
}

// deviceBytes is a buffer that starts inside its allocation.
func deviceBytes(t *testing.T, b *Buffers, size int) datatype.Buffer {
	const skipped = 64
	memory, err := cuda.Alloc(uint64(skipped + size))
	require.NoError(t, err)
	buf, err := b.Locate("buf", datatype.Buffer{Addr: memory + skipped, Count: size, Type: datatype.Byte})
	require.NoError(t, err)
	return buf
}

func pattern(size, period int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i % period)
	}
	return data
}

func contents(buf datatype.Buffer) []byte {
	data := make([]byte, buf.Size())
	Copy(datatype.Buffer{Addr: abi.AddrOf(data), Count: len(data), Type: datatype.Byte}, buf)
	return data
}

func TestSharedMemoryIsReadAndWrittenByAPeer(t *testing.T) {
	switch os.Getenv("ROLE") {
	case "owner":
		asOwner(t)
	case "peer":
		asPeer(t)
	default:
		folder := buildFakeDriver(t)
		rerun(t, "ROLE=owner", "LD_LIBRARY_PATH="+folder, "FAKE_GPUS=44", "FAKE_STATE="+folder,
			"CUDA_VISIBLE_DEVICES=0")
	}
}

func asOwner(t *testing.T) {
	b := startGPU(t)
	buf := deviceBytes(t, b, sharedSize)
	shared, ok := b.Share(buf)
	require.True(t, ok)
	assert.Equal(t, buf.Addr, b.Open(shared).Addr)
	ticket := "TICKET=" + hex.EncodeToString(shared[:])
	for _, gpu := range []string{"0", "1"} {
		buf.Unpack(pattern(sharedSize, 251), 0)
		rerun(t, "ROLE=peer", ticket, "CUDA_VISIBLE_DEVICES="+gpu)
		assert.True(t, bytes.Equal(pattern(sharedSize, 7), contents(buf)))
	}
	for _, fault := range []string{"refused", "wrong"} {
		rerun(t, "ROLE=peer", ticket, "FAKE_IPC="+fault)
	}
}

func asPeer(t *testing.T) {
	b := startGPU(t)
	ticket, err := hex.DecodeString(os.Getenv("TICKET"))
	require.NoError(t, err)
	mapping := b.Open(Shared(ticket))
	if os.Getenv("FAKE_IPC") != "" {
		assert.Nil(t, mapping)
		return
	}
	require.NotNil(t, mapping)
	defer mapping.Close()
	theirs := mapping.Buffer(0, sharedSize, datatype.Byte)
	ours := deviceBytes(t, b, sharedSize)
	Copy(ours, theirs)
	assert.True(t, bytes.Equal(pattern(sharedSize, 251), contents(ours)))

	everyOther, err := datatype.Vector(3, 1, 2, datatype.Byte)
	require.NoError(t, err)
	Copy(ours, mapping.Buffer(5, 1, everyOther))
	assert.Equal(t, []byte{5, 7, 9, 3}, contents(ours)[:4])

	ours.Unpack(pattern(sharedSize, 7), 0)
	Copy(theirs, ours)
}
