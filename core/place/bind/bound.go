package bind

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/gpu"
)

// A bound rank carries its binding in its environment, so that it survives exec and reaches every thread and child.

// NoGPU is the value of RYK_GPU on a host-only rank.
const NoGPU = "none"

// The variables by which the compilers' runtimes choose a device.
const (
	accDevice     = "ACC_DEVICE_NUM"
	accDeviceType = "ACC_DEVICE_TYPE"
	ompDevice     = "OMP_DEFAULT_DEVICE"
	ompOffload    = "OMP_TARGET_OFFLOAD"
)

// Assignment is a placement as it travels to its rank.
type Assignment struct {
	gpu.Binding
	Variables config.Env
}

// Record is what RYK_BOUND holds.
type Record struct {
	gpu.Binding
	// Job names the job whose claims these GPUs are among.
	Job string
	// Settings are those by which the rank was placed, and Masks the vendors' variables as binding left them.
	Settings string
	Masks    config.Env
	// Replaced has what binding overwrote, and Added names what it set anew.
	Replaced config.Env
	Added    []string
}

// Variables are what binding sets for the rank.
func (p *Placement) Variables() config.Env {
	env := p.group.env
	changes := config.Env{}
	// With no GPU of ours, the masks may be meant for another vendor's runtime.
	if p.group.vendor != nil {
		changes = p.group.vendor.Show(p.Shown, env)
		p.steerCompilers(changes)
	}
	changes[config.GPUVar] = NoGPU
	changes[config.GPUsVar] = strings.Join(uuidsOf(p.Units), ",")
	if len(p.Units) > 0 {
		changes[config.GPUVar] = p.UUID()
	}
	if p.NIC != nil {
		p.NIC.announce(changes, env)
	}
	return changes
}

// steerCompilers makes the rank's first GPU the default, and mends inherited numbers, which counted other devices.
func (p *Placement) steerCompilers(changes config.Env) {
	env := p.group.env
	first := p.firstDevice()
	for _, name := range []string{accDevice, ompDevice} {
		if env[name] != "" || first > 0 {
			changes[name] = strconv.Itoa(first)
		}
	}
	if len(p.Units) == 0 && env[accDeviceType] != "" {
		changes[accDeviceType] = "host"
	}
	if len(p.Units) == 0 && env[ompOffload] != "" {
		changes[ompOffload] = "disabled"
	}
}

func (p *Placement) firstDevice() int {
	if len(p.Units) == 0 {
		return 0
	}
	return slices.Index(p.Shown, p.Units[0])
}

func uuidsOf(units []*gpu.Unit) []string {
	uuids := make([]string, len(units))
	for i, unit := range units {
		uuids[i] = unit.UUID
	}
	return uuids
}

// Assignment says how to bind the rank.
func (p *Placement) Assignment() Assignment {
	binding := gpu.Binding{UUIDs: uuidsOf(p.Units), Visible: len(p.Shown), First: p.firstDevice()}
	for _, unit := range p.Units {
		binding.SMI = append(binding.SMI, unit.SMI)
	}
	if p.group.vendor != nil {
		binding.Vendor = p.group.vendor.ID()
	}
	switch {
	case len(p.Units) > 0:
	case p.group.Map != nil:
		binding.HostOnlyBy = "RYK_MAP"
	case p.group.Surplus == config.Host:
		binding.HostOnlyBy = "RYK_SURPLUS=host"
	}
	return Assignment{Binding: binding, Variables: p.Variables()}
}

// Apply gives the whole environment of a process once it is bound, in place of any earlier binding.
func (a Assignment) Apply(env config.Env, settings config.Settings, job string) config.Env {
	before, _ := Unbound(env, settings)
	after := before.With(a.Variables)
	record := Record{Binding: a.Binding, Job: job, Settings: settings.Placement(), Masks: masksOf(after)}
	record.Replaced = config.Env{}
	for _, name := range slices.Sorted(maps.Keys(a.Variables)) {
		if value, set := before[name]; set {
			record.Replaced[name] = value
		} else {
			record.Added = append(record.Added, name)
		}
	}
	text, _ := json.Marshal(record)
	// Scripts pass the environment on without quoting it, so the value is one plain word.
	after[config.BoundVar] = base64.RawURLEncoding.EncodeToString(text)
	return after
}

func masksOf(env config.Env) config.Env { return only(env, maskVariables) }

// Bound gives a process's binding, or nil if it has none or its mask has been changed since.
func Bound(env config.Env) *Record {
	if env[config.BoundVar] == "" {
		return nil
	}
	var record Record
	text, _ := base64.RawURLEncoding.DecodeString(env[config.BoundVar])
	if json.Unmarshal(text, &record) != nil || !record.whole() || !maps.Equal(record.Masks, masksOf(env)) {
		return nil
	}
	return &record
}

func (r *Record) whole() bool {
	return gpu.VendorOf(r.Vendor) != nil && len(r.SMI) == len(r.UUIDs) && r.First >= 0 &&
		r.First+len(r.SMI) <= r.Visible
}

// Unbound returns the environment as it was before binding, and the binding to keep, if the settings are still the
// same.
// So a program that chooses its own settings can choose among all that it was given, and never more.
func Unbound(env config.Env, settings config.Settings) (before config.Env, keep *Record) {
	record := Bound(env)
	if record == nil {
		return env, nil
	}
	before = env.With(record.Replaced)
	for _, name := range record.Added {
		delete(before, name)
	}
	delete(before, config.BoundVar)
	if record.Settings != settings.Placement() {
		return before, nil
	}
	return before, record
}

var maskVariables = func() (names []string) {
	for _, vendor := range gpu.Vendors {
		names = append(names, vendor.Variables()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}()

// variables are all that Place reads from a rank's environment.
var variables = slices.Concat(maskVariables, config.Placing, nicVariables, schedulerVariables,
	[]string{"RYK_PIN", config.BoundVar, threadsVar, accDevice, accDeviceType, ompDevice, ompOffload})

// Relevant keeps only the variables that Place reads.
func Relevant(env config.Env) config.Env { return only(env, variables) }

func only(env config.Env, names []string) config.Env {
	kept := config.Env{}
	for _, name := range names {
		if value, set := env[name]; set {
			kept[name] = value
		}
	}
	return kept
}
