package machine

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/place/bind"
)

// AddCUDAOrder asks the driver how it numbers the GPUs, where that cannot be worked out: among mixed models, beside a
// lost GPU, and with MIG. A child asks, because asking fixes the mask for good.
func (p Probe) AddCUDAOrder(node *bind.Node) error {
	units := gpu.Of(gpu.NVIDIA, node.Units())
	if len(units) == 0 || gpu.NVIDIA.Visible(units, nil).Numbered != nil {
		return nil
	}
	env, _ := bind.Unbound(p.Env, p.Settings)
	unmasked := env.With(nil)
	delete(unmasked, gpu.CUDAMask)
	delete(unmasked, gpu.CUDAOrder)
	order, err := p.cudaDevices(unmasked)
	if err != nil {
		return err
	}
	// What the driver does not list comes last.
	for _, unit := range units {
		if unit.Card.Mode != gpu.Lost && cuda.Ordinal(order, unit.UUID) < 0 {
			order = append(order, unit.UUID[len("GPU-"):])
		}
	}

	// The driver lists only some MIG instances at once, so it is also asked what this very mask means.
	numbers := gpu.CUDANumbers(env)
	if len(numbers) > 0 && slices.ContainsFunc(units, (*gpu.Unit).IsInstance) {
		named, err := p.cudaDevices(env)
		if err != nil {
			return err
		}
		moveTo(order, named, numbers)
	}
	setOrdinals(node.GPUs, order)
	return nil
}

// moveTo puts each named device at its number.
func moveTo(order, named []string, numbers []int) {
	for i, device := range named[:min(len(named), len(numbers))] {
		from := slices.Index(order, device)
		if to := numbers[i]; from >= 0 && to < len(order) {
			order[from], order[to] = order[to], order[from]
		}
	}
}

func setOrdinals(cards []gpu.Card, order []string) {
	set := func(uuid string, ordinal **int) {
		if found := cuda.Ordinal(order, uuid); found >= 0 {
			*ordinal = &found
		}
	}
	for i := range cards {
		card := &cards[i]
		set(card.UUID, &card.Ordinal)
		for j := range card.MIG {
			set(card.MIG[j].UUID, &card.MIG[j].Ordinal)
		}
	}
}

// cudaDevices is cuda.Devices in a child with this environment.
func (p Probe) cudaDevices(env config.Env) ([]string, error) {
	limit, cancel := context.WithTimeout(context.Background(), p.Settings.ProbeTimeout)
	defer cancel()
	var complaint strings.Builder
	child := exec.CommandContext(limit, p.Command, "probe", "cuda")
	child.Env = env.Entries()
	child.Stderr = &complaint
	child.WaitDelay = time.Second
	output, err := child.Output()
	switch {
	case limit.Err() != nil:
		return nil, p.timedOut(gpu.NVIDIA)
	case err != nil && !errors.Is(err, unix.ECHILD): // a host that ignores SIGCHLD leaves no status to collect
		cause, _, _ := strings.Cut(strings.TrimPrefix(complaint.String(), "rankyoke: error: "), "\n")
		return nil, fault.New(abi.ErrOther, "%s could not list the CUDA devices (%v) %s", p.Command, err, cause).
			Fix("see that libcuda.so.1 matches the kernel driver, or name the GPUs by UUID in %s", gpu.CUDAMask)
	}
	return strings.Fields(string(output)), nil
}
