package bind

import (
	"fmt"
	"hash/fnv"
	"strings"

	"rankyoke/core/base/config"
)

// A bound rank carries its binding in its environment, so that it survives exec and reaches every thread and child.

// NoGPU is the value of RYK_GPU on a host-only rank.
const NoGPU = "none"

// Bound gives the UUID or NoGPU to which a process is bound, unless its mask has been changed since.
func Bound(env config.Env) (gpu string, ok bool) {
	gpu = env[config.GPUVar]
	mask, masked := env[MaskVar]
	return gpu, masked && env[config.BoundVar] != "" && (mask == gpu && gpu != "" || mask == "" && gpu == NoGPU)
}

// Unbound returns the environment as it was before binding, and the GPU to keep, if the settings are still the same.
// So a program that chooses its own settings can choose among all that it was given, and never more.
func Unbound(env config.Env, settings config.Settings) (before config.Env, keep string) {
	gpu, ok := Bound(env)
	if !ok {
		return env, ""
	}
	stamp, mask, masked := strings.Cut(env[config.BoundVar], ":")
	if before = env.With(config.Env{MaskVar: mask}); !masked {
		delete(before, MaskVar)
	}
	if stamp != fingerprint(settings) {
		return before, ""
	}
	return before, gpu
}

// Binding gives the variables that bind a process with this environment to a UUID, or to no GPU if that is empty.
func Binding(env config.Env, settings config.Settings, uuid string) config.Env {
	before, _ := Unbound(env, settings)
	changes := config.Env{MaskVar: uuid, config.GPUVar: uuid, config.BoundVar: fingerprint(settings)}
	if mask, masked := before[MaskVar]; masked {
		changes[config.BoundVar] += ":" + mask
	}
	if env["ACC_DEVICE_NUM"] != "" {
		changes["ACC_DEVICE_NUM"] = "0"
	}
	if uuid == "" {
		changes[config.GPUVar] = NoGPU
		if env["ACC_DEVICE_TYPE"] != "" {
			changes["ACC_DEVICE_TYPE"] = "host"
		}
	}
	return changes
}

func fingerprint(s config.Settings) string {
	hash := fnv.New32a()
	_, _ = fmt.Fprint(hash, s.Select, s.Surplus, s.Memory, s.Map)
	return fmt.Sprintf("%08x", hash.Sum32())
}

// variables are all that placement reads from a rank's environment.
var variables = [...]string{MaskVar, OrderVar, config.GPUVar, config.BoundVar, "RYK_SELECT", "RYK_SURPLUS", "RYK_MEMORY", "RYK_MAP", "RYK_PIN"}

// Relevant keeps only the variables that Place reads.
func Relevant(env config.Env) config.Env {
	kept := config.Env{}
	for _, name := range variables {
		if value, set := env[name]; set {
			kept[name] = value
		}
	}
	return kept
}

// UUID is the placement's unit's, or empty on the host.
func (p Placement) UUID() string {
	if p.Unit == nil {
		return ""
	}
	return p.Unit.UUID
}
