package bind

import (
	"cmp"
	"slices"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/gpu"
)

// The variables that name a network card to UCX, NCCL, and libfabric's providers for verbs and for Slingshot.
const (
	ucxDevices  = "UCX_NET_DEVICES"
	ncclDevices = "NCCL_IB_HCA"
	verbsDevice = "FI_VERBS_DEVICE_NAME"
	cxiDevice   = "FI_CXI_DEVICE_NAME"
)

var nicVariables = []string{ucxDevices, ncclDevices, verbsDevice, cxiDevice}

// chooseNICs serves RYK_NIC=near.
func (p *planner) chooseNICs() {
	for rank := range p.plan.Ranks {
		at := &p.plan.Ranks[rank]
		switch {
		case !at.group.NearNIC || len(at.Units) == 0:
		case len(at.Node.NICs) == 0:
			p.warnf("RYK_NIC is near, but %s has no InfiniBand, RoCE or Slingshot card that is up", at.Node.Hostname)
		default:
			at.NIC = nearestNIC(at.Node.NICs, at.Units[0])
		}
	}
}

func nearestNIC(nics []NIC, unit *gpu.Unit) *NIC {
	far := func(nic NIC) int { return distance([]int{unit.NUMA}, or(nic.NUMA, -1)) }
	nearest := slices.MinFunc(nics, func(a, b NIC) int {
		return cmp.Or(cmp.Compare(far(a), far(b)), cmp.Compare(unit.Distance(a.PCI), unit.Distance(b.PCI)))
	})
	return &nearest
}

// announce adds the card to each variable that the user has not set.
func (n *NIC) announce(changes, env config.Env) {
	// NCCL takes a name for a prefix unless it follows an equals sign, and mlx5_1 is a prefix of mlx5_10.
	names := config.Env{ucxDevices: n.Name + ":1", ncclDevices: "=" + n.Name, verbsDevice: n.Name}
	if strings.HasPrefix(n.Name, "cxi") {
		names = config.Env{cxiDevice: n.Name}
	}
	for name, value := range names {
		if env[name] == "" {
			changes[name] = value
		}
	}
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}
