// Package gpu describes GPUs, and says how each vendor's software is told which of them to use. It is pure.
// The packages below it talk to the vendors' libraries and to the kernel.
//
//	card.go     a card as it is found or described, and a survey of a machine's cards
//	unit.go     what a rank can be given: a card, or a part of one
//	vendor.go   the interface behind which the vendors stand, and a process's binding
//	nvidia.go   CUDA_VISIBLE_DEVICES
//	amd.go      ROCR_VISIBLE_DEVICES, and HIP's masks on top of it
package gpu

import (
	"fmt"
	"strconv"
	"strings"
)

// Mode says who may use a card. Empty means Default.
type Mode string

// The modes. All but the last are NVIDIA's compute modes.
const (
	Default    Mode = "default"
	Exclusive  Mode = "exclusive"
	Prohibited Mode = "prohibited"
	// Lost is a card that its driver counts, but cannot reach.
	Lost Mode = "lost"
)

// Card is one GPU. Its JSON form is part of a job description.
type Card struct {
	UUID   string `json:"uuid"`
	Vendor string `json:"vendor,omitempty"` // a Vendor's ID; empty means NVIDIA
	Name   string `json:"name"`
	PCI    string `json:"pci"`  // empty if it has no address
	NUMA   *int   `json:"numa"` // nil or negative if unknown
	// MemoryMiB is 0 if the size is unknown, as where the GPU shares the host's memory.
	MemoryMiB uint64  `json:"memory_mib"`
	CC        string  `json:"cc,omitempty"`
	FreeMiB   *uint64 `json:"free_mib,omitempty"`
	Mode      Mode    `json:"mode,omitempty"`
	// HeldBy is a process of another job that is using the card, or 0.
	HeldBy int `json:"held_by,omitempty"`
	// Claimed says that another job was given the card, though it may not be using it yet.
	Claimed bool `json:"claimed,omitempty"`
	// Ordinal is the number by which a mask names the card, in the runtime's default order.
	Ordinal *int `json:"cuda_ordinal,omitempty"`
	// SMIIndex is its number in the vendor's monitor, such as nvidia-smi. The default is its place in PCI order.
	SMIIndex *int `json:"smi_index,omitempty"`
	// MIG is not nil if the card is in MIG mode.
	MIG []Instance `json:"mig,omitzero"`
}

// Instance is a MIG instance. Its fields mean what a Card's do.
type Instance struct {
	UUID      string  `json:"uuid"`
	MemoryMiB uint64  `json:"memory_mib"`
	FreeMiB   *uint64 `json:"free_mib,omitempty"`
	HeldBy    int     `json:"held_by,omitempty"`
	Claimed   bool    `json:"claimed,omitempty"`
	Ordinal   *int    `json:"cuda_ordinal,omitempty"`
}

// Survey is what the drivers know of a machine's GPUs.
type Survey struct {
	Cards []Card
	// Drivers describes each driver that answered, by its vendor.
	Drivers map[Vendor]string
	// Processes lists who holds a context, by the UUID of the card or instance.
	Processes map[string][]int
}

// PCIOrder turns domain:bus:device.function into a number that sorts. The domain may be missing, or have any width.
func PCIOrder(address string) (order uint64, ok bool) {
	fields := 0
	for field := range strings.FieldsFuncSeq(strings.TrimSpace(address), isPCISeparator) {
		value, err := strconv.ParseUint(field, 16, 32)
		if err != nil {
			return 0, false
		}
		order = order<<8 + value
		fields++
	}
	return order, fields == 3 || fields == 4
}

func isPCISeparator(r rune) bool { return r == ':' || r == '.' }

// Size shows memory as nvidia-smi does.
func Size(bytes uint64) string { return fmt.Sprintf("%d MiB", (bytes+1<<20-1)>>20) }
