package gpu

import (
	"slices"

	"rankyoke/core/base/config"
)

// Vendor is how one maker's software is told which GPUs to use. It is all that placement knows of a maker.
// Every list of units that it is given is of its own, and in PCI order.
type Vendor interface {
	// ID is the vendor's name in a job description, and String its name in a report.
	ID() string
	String() string
	// Tools names its runtime and its monitor, which may number the GPUs differently.
	Tools() (runtime, monitor string)
	// Variables names every variable that Visible reads or Show sets.
	Variables() []string
	// HidesAll tells whether a process sees no GPU, whichever the machine has.
	HidesAll(env config.Env) bool
	// Visible reads a process's mask as the vendor's runtime reads it.
	Visible(units []*Unit, env config.Env) View
	// Show gives the variables that make a process see just these units, in this order.
	Show(shown []*Unit, env config.Env) config.Env
}

// Vendors are in order of preference: a process is bound to the GPUs of one.
var Vendors = []Vendor{NVIDIA, AMD}

// VendorOf finds a vendor by its ID, or gives nil. The empty ID means NVIDIA.
func VendorOf(id string) Vendor {
	for _, vendor := range Vendors {
		if id == "" || id == vendor.ID() {
			return vendor
		}
	}
	return nil
}

// Of keeps the units of one vendor.
func Of(vendor Vendor, units []*Unit) []*Unit {
	other := func(u *Unit) bool { return u.Vendor != vendor }
	if !slices.ContainsFunc(units, other) {
		return units
	}
	return slices.DeleteFunc(slices.Clone(units), other)
}

// View is the units that a process can see.
type View struct {
	// Units are in the mask's order, or in PCI order if there is no mask.
	Units []*Unit
	// Numbered has them as the runtime numbers its devices. It is nil if only the driver can tell.
	Numbered []*Unit
	// Mask is the variables that narrow the view, as NAME=value, or empty.
	Mask string
	// Ambiguous is not nil if Units is a guess, because only the driver knows what the mask's numbers mean.
	Ambiguous error
	// Warning says what the runtime would silently ignore.
	Warning string
}

// Binding is the GPUs that a process was given.
type Binding struct {
	// Vendor is an ID. It is empty if the machine has no GPU that we know.
	Vendor string
	// UUIDs are the process's own units, none on a host-only rank, and SMI their cards' numbers.
	UUIDs []string
	SMI   []int
	// Visible counts the devices that the process sees. Its own are numbered from First.
	Visible, First int
	// HostOnlyBy names the setting that left the rank without a GPU, if one did.
	HostOnlyBy string
}
