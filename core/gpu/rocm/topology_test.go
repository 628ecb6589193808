package rocm

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/gpu"
)

func recorded(t *testing.T, name string) fstest.MapFS {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	files := fstest.MapFS{}
	for line := range strings.Lines(string(text)) {
		if path, content, _ := strings.Cut(line, " "); path != "#" {
			files[kfd+"/topology/nodes/"+path] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(content, "|", "\n"))}
		}
	}
	return files
}

func anyFile(string) bool { return true }
func nobody(int) bool     { return false }

func TestWholeCardsAreNamedByUUIDAndNumberedAsTheKernelListsThem(t *testing.T) {
	cards := Survey(recorded(t, "eight-mi210.txt"), anyFile, nobody).Cards
	require.Len(t, cards, 8)
	assert.Equal(t, gpu.Card{
		UUID: "GPU-1901ead3a2ecd4a6", Vendor: "amd", Name: "AMD gfx90a", PCI: "0000:63:00.0", NUMA: new(0),
		Ordinal: new(0),
	}, cards[0])
	assert.Equal(t, 1, *cards[4].NUMA)

	view := gpu.AMD.Visible(gpu.Units(cards), map[string]string{"ROCR_VISIBLE_DEVICES": "2"})
	assert.Equal(t, "0000:03:00.0", view.Units[0].Card.PCI, "the kernel's third is the first on the bus")
}

func TestPartitionsShareAUUIDAndAreShownByNumber(t *testing.T) {
	cards := Survey(recorded(t, "partitioned-mi308.txt"), anyFile, nobody).Cards
	require.Len(t, cards, 32)
	assert.Equal(t, uint64(49152), cards[1].MemoryMiB)
	assert.Equal(t, cards[0].PCI, cards[1].PCI)
	units := gpu.Units(cards)
	for _, unit := range units {
		shown := gpu.AMD.Show([]*gpu.Unit{unit}, nil)
		assert.Equal(t, []*gpu.Unit{unit}, gpu.AMD.Visible(units, shown).Units)
	}
}

func TestGPUsOutsideTheCgroupAreNotNumbered(t *testing.T) {
	files := recorded(t, "eight-mi210.txt")
	cards := Survey(files, func(path string) bool { return path != "dev/dri/renderD128" }, nobody).Cards
	require.Len(t, cards, 7)
	assert.Equal(t, "0000:43:00.0", cards[0].PCI)
	assert.Equal(t, 0, *cards[0].Ordinal)
	assert.Empty(t, Survey(files, func(path string) bool { return path != "dev/kfd" }, nobody).Cards)
}

func TestOtherJobsProcessesHoldAGPU(t *testing.T) {
	files := recorded(t, "partitioned-mi308.txt")
	for path, content := range map[string]string{
		"topology/nodes/2/gpu_id": "77", "proc/10/vram_77": "1073741824", "proc/11/vram_77": "4096",
		"proc/12/vram_77": "0",
	} {
		files[kfd+"/"+path] = &fstest.MapFile{Data: []byte(content)}
	}
	card := Survey(files, anyFile, func(pid int) bool { return pid == 11 }).Cards[0]
	assert.Equal(t, 10, card.HeldBy)
	assert.Equal(t, card.MemoryMiB-1024, *card.FreeMiB)
}
