package machine

import (
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
)

// Getenv reads a variable of the process.
func (p Probe) Getenv(name string) string { return p.Env[name] }

// Binding gives the GPUs that the process was bound to, or nil.
func (p Probe) Binding() *gpu.Binding {
	if record := bind.Bound(p.Env); record != nil {
		return &record.Binding
	}
	return nil
}

// Visible says whose GPUs the process would use, and counts them. The vendor is nil if there is none.
func (p Probe) Visible() (gpu.Vendor, int, error) {
	node, err := p.Node()
	vendor, view := bind.Look(node.Units(), p.Env, p.Settings.Select)
	return vendor, len(view.Units), err
}

// Numbered lists the visible units of a survey as a vendor's runtime will number them, without starting it here.
func (p Probe) Numbered(vendor gpu.Vendor, survey gpu.Survey) ([]*gpu.Unit, error) {
	node := bind.Node{GPUs: survey.Cards}
	look := func() gpu.View { return vendor.Visible(gpu.Of(vendor, node.Units()), p.Env) }
	if view := look(); view.Numbered != nil && view.Ambiguous == nil {
		return view.Numbered, nil
	}
	err := p.AddCUDAOrder(&node)
	return look().Numbered, err
}
