package jobfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
)

func checkJob(job *bind.Job) error {
	if len(job.Ranks) == 0 || len(job.Ranks) > bind.MaxRanks {
		return fmt.Errorf("ranks lists %d, and must list 1 to %d", len(job.Ranks), bind.MaxRanks)
	}
	for i, rank := range job.Ranks {
		if rank.Node < 0 || rank.Node >= len(job.Nodes) {
			return fmt.Errorf("ranks[%d].node is %d, but nodes lists %d, counted from 0", i, rank.Node, len(job.Nodes))
		}
	}
	for i := range job.Nodes {
		if err := checkNode(&job.Nodes[i]); err != nil {
			return fmt.Errorf("nodes[%d].%w", i, err)
		}
	}
	return nil
}

// maxUnits is the most GPUs and MIG instances on a node.
const maxUnits = 1024

func checkNode(n *bind.Node) error {
	if n.Hostname == "" {
		return errors.New("hostname is missing")
	}
	seen := map[string]bool{}
	for i := range n.GPUs {
		if err := checkCard(&n.GPUs[i], seen); err != nil {
			return fmt.Errorf("gpus[%d].%w", i, err)
		}
		if len(seen) > maxUnits {
			return fmt.Errorf("gpus lists more than the limit of %d GPUs and instances", maxUnits)
		}
	}
	for i, nic := range n.NICs {
		if strings.TrimSpace(nic.Name) == "" {
			return fmt.Errorf("nics[%d].name is missing", i)
		}
		if err := checkPCI(nic.PCI); err != nil {
			return fmt.Errorf("nics[%d].%w", i, err)
		}
	}
	return nil
}

// checkPCI accepts no address at all, which is what a GPU has that is not on the bus.
func checkPCI(address string) error {
	if _, ok := gpu.PCIOrder(address); !ok && address != "" {
		return fmt.Errorf("pci is %q, which is not an address such as 0000:3b:00.0", address)
	}
	return nil
}

// checkCard also tidies the card's words, and adds its UUIDs to seen.
func checkCard(card *gpu.Card, seen map[string]bool) error {
	card.Mode = gpu.Mode(strings.ToLower(strings.TrimSpace(string(card.Mode))))
	card.Vendor = strings.ToLower(strings.TrimSpace(card.Vendor))
	// Names are compared, to tell whether the models are mixed.
	card.Name = strings.Join(strings.Fields(card.Name), " ")
	switch {
	case !slices.Contains([]gpu.Mode{"", gpu.Default, gpu.Exclusive, gpu.Prohibited, gpu.Lost}, card.Mode):
		return fmt.Errorf("mode is %q, which is not default, exclusive, prohibited or lost", card.Mode)
	case gpu.VendorOf(card.Vendor) == nil:
		return fmt.Errorf("vendor is %q, which is not nvidia or amd", card.Vendor)
	case card.Name == "":
		return errors.New("name is missing")
	}
	if err := checkPCI(card.PCI); err != nil {
		return err
	}
	if card.CC != "" {
		if _, err := config.ParseCapability(card.CC); err != nil {
			return fmt.Errorf("cc: %w", err)
		}
	}
	if err := checkUnit(card.UUID, card.MemoryMiB, seen); err != nil {
		return err
	}
	for i, instance := range card.MIG {
		if err := checkUnit(instance.UUID, instance.MemoryMiB, seen); err != nil {
			return fmt.Errorf("mig[%d].%w", i, err)
		}
	}
	return nil
}

func checkUnit(uuid string, memoryMiB uint64, seen map[string]bool) error {
	switch {
	case !strings.HasPrefix(uuid, "GPU-") && !strings.HasPrefix(uuid, "MIG-"):
		return fmt.Errorf("uuid is %q, which does not start with GPU- or MIG-", uuid)
	case seen[uuid]:
		return fmt.Errorf("uuid is %q, which this node has already", uuid)
	case memoryMiB > 1<<30:
		return fmt.Errorf("memory_mib is out of range (%d)", memoryMiB)
	}
	seen[uuid] = true
	return nil
}
