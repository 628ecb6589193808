package gpu

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

func uuid(start string) string { return start + strings.Repeat("0", cudaUUIDLength-len(start)) }

func numbers(view View) (text string) {
	for _, unit := range view.Units {
		text += fmt.Sprint(unit.SMI)
	}
	return text
}

// Each row was seen on a real driver, and bindings_test/gpu/binding.sh checks it again.
func TestMaskIsReadAsTheCUDADriverReadsIt(t *testing.T) {
	u := "GPU-e5300000-0000-4000-8000-00000000000a"
	units := Units([]Card{{UUID: u}})
	none := []string{
		"1,0", "-1,0", ",0", "", "NoDevFiles", "all", strings.ToLower(u), u[4:], "0,0", u + "," + u, " " + u, "GPU-",
		u[:8] + " ",
	}
	one := []string{
		"0", "+0", "-0", " 0", "0gpu", "0,", "0\r", "0,1", "0,-1", u, u[:8], strings.ToUpper(u), u + ",0", "0," + u,
		u + "\r", u + "x",
	}
	for seen, masks := range [][]string{none, one} {
		for _, mask := range masks {
			assert.Len(t, NVIDIA.Visible(units, config.Env{CUDAMask: mask}).Units, seen, "%q", mask)
		}
	}
}

func TestNumberBesideMIGCountsCardsUntilTheDriverSaysOtherwise(t *testing.T) {
	cards := []Card{
		{UUID: uuid("GPU-a"), MIG: []Instance{{UUID: uuid("MIG-a1")}, {UUID: uuid("MIG-a2")}}},
		{UUID: uuid("GPU-b")},
	}
	env := config.Env{CUDAMask: "1"}
	guess := NVIDIA.Visible(Units(cards), env)
	assert.Equal(t, uuid("GPU-b"), guess.Units[0].UUID)
	assert.ErrorContains(t, guess.Ambiguous, "may count GPUs or MIG instances")

	cards[0].MIG[0].Ordinal = new(0)
	cards[0].MIG[1].Ordinal = new(1)
	cards[1].Ordinal = new(2)
	known := NVIDIA.Visible(Units(cards), env)
	assert.Equal(t, uuid("MIG-a2"), known.Units[0].UUID)
	assert.NoError(t, known.Ambiguous)
}

// radeons are numbered by the kernel in the reverse of PCI order.
func radeons() []*Unit {
	var cards []Card
	for i, id := range []string{"GPU-00000000000000a1", "GPU-00000000000000b2", NoAMDUUID + "-4"} {
		cards = append(cards, Card{UUID: id, Vendor: "amd", PCI: fmt.Sprintf("0%d:00.0", i), Ordinal: new(2 - i)})
	}
	return Units(cards)
}

func TestMasksAreReadAsROCmReadsThem(t *testing.T) {
	for variables, wanted := range map[string]string{
		"":                                               "012",
		"ROCR_VISIBLE_DEVICES=":                          "",
		"ROCR_VISIBLE_DEVICES=0,2":                       "20",
		"ROCR_VISIBLE_DEVICES=1,7,0":                     "1",
		"ROCR_VISIBLE_DEVICES=1,1,0":                     "1",
		"ROCR_VISIBLE_DEVICES=GPU-XX":                    "",
		"HIP_VISIBLE_DEVICES=1,1,0":                      "12",
		"CUDA_VISIBLE_DEVICES=2":                         "0",
		"ROCR_VISIBLE_DEVICES=gpu-00000000000000B2,0":    "12",
		"ROCR_VISIBLE_DEVICES=1,2 HIP_VISIBLE_DEVICES=1": "0",
		"HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES=1":   "2",
	} {
		assert.Equal(t, wanted, numbers(AMD.Visible(radeons(), config.EnvOf(strings.Fields(variables)))), variables)
	}
}

// Whatever the masks say, showing some of what they leave makes the runtime see just that.
func FuzzMasks(f *testing.F) {
	for _, mask := range []string{"", "2,0", "1,1", " +1gpu,-1,0", "GPU-a1,GPU-B", "MIG-c2,", "GPU-c"} {
		f.Add(mask, "1,0", "PCI_BUS_ID")
	}
	units := slices.Concat(radeons(), Units([]Card{
		{UUID: uuid("GPU-a1"), Name: "K40"}, {UUID: uuid("GPU-a2"), Name: "K20"}, {UUID: uuid("GPU-b"), Name: "K40"},
		{UUID: uuid("GPU-c"), Name: "A100", MIG: []Instance{{UUID: uuid("MIG-c1")}, {UUID: uuid("MIG-c2")}}},
	}))
	f.Fuzz(func(t *testing.T, mask, rocr, order string) {
		env := config.Env{CUDAMask: mask, rocrMask: rocr, CUDAOrder: order}
		for _, vendor := range Vendors {
			own := Of(vendor, units)
			seen := vendor.Visible(own, env).Units
			require.False(t, vendor.HidesAll(env) && len(seen) > 0)
			for first := range seen {
				require.NotContains(t, seen[:first], seen[first])
				shown := env.With(vendor.Show(seen[first:], env))
				require.Equal(t, seen[first:], vendor.Visible(own, shown).Units)
			}
		}
	})
}
