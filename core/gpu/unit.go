package gpu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Unit is what a rank can be given: a whole card, or one MIG instance.
type Unit struct {
	UUID   string
	Card   *Card
	Vendor Vendor
	SMI    int    // the card's number in its vendor's monitor
	NUMA   int    // -1 if unknown
	Memory uint64 // in bytes; 0 if unknown
	Free   uint64
	HeldBy int
	// Busy says that another job is using the unit, or has claimed it.
	Busy bool

	ordinal *int
	pci     uint64
}

// String names the unit as its user would.
func (u *Unit) String() string {
	if u.IsInstance() {
		return fmt.Sprintf("%.12s of GPU %d (%s)", u.UUID, u.SMI, u.Card.Name)
	}
	return fmt.Sprintf("GPU %d (%s)", u.SMI, u.Card.Name)
}

// Facts lists what is known of the unit, for a report.
func (u *Unit) Facts() (facts []string) {
	if u.Card.CC != "" {
		facts = append(facts, "cc "+u.Card.CC)
	}
	if u.Memory > 0 {
		facts = append(facts, fmt.Sprintf("%s of %s free", Size(u.Free), Size(u.Memory)))
	}
	if u.Card.PCI != "" {
		facts = append(facts, "PCI "+u.Card.PCI)
	}
	return facts
}

// IsInstance tells whether the unit is only a part of its card.
func (u *Unit) IsInstance() bool { return u.UUID != u.Card.UUID }

// Units lists the units of some cards, in PCI order. A card of an unknown vendor has none.
func Units(cards []Card) []*Unit {
	units := make([]*Unit, 0, len(cards))
	for _, vendor := range Vendors {
		for position, card := range cardsOf(vendor, cards) {
			if len(card.Card.MIG) == 0 {
				units = append(units, card.numbered(position))
			}
			for _, instance := range card.Card.MIG {
				units = append(units, card.part(instance).numbered(position))
			}
		}
	}
	return units
}

// cardsOf gives one vendor's cards as whole units, in PCI order.
func cardsOf(vendor Vendor, cards []Card) []*Unit {
	var whole []*Unit
	for i := range cards {
		card := &cards[i]
		if VendorOf(card.Vendor) != vendor {
			continue
		}
		unit := Unit{Card: card, Vendor: vendor, NUMA: max(or(card.NUMA, -1), -1)}
		unit.pci, _ = PCIOrder(card.PCI)
		whole = append(whole, unit.part(Instance{
			UUID: card.UUID, MemoryMiB: card.MemoryMiB, FreeMiB: card.FreeMiB,
			HeldBy: card.HeldBy, Claimed: card.Claimed, Ordinal: card.Ordinal,
		}))
	}
	slices.SortStableFunc(whole, func(a, b *Unit) int { return cmp.Compare(a.pci, b.pci) })
	return whole
}

// part copies a unit, and narrows the copy to an instance.
func (u Unit) part(instance Instance) *Unit {
	u.UUID = instance.UUID
	u.Memory = instance.MemoryMiB << 20
	u.Free = or(instance.FreeMiB, instance.MemoryMiB) << 20
	u.HeldBy = cmp.Or(instance.HeldBy, u.HeldBy)
	u.Busy = u.Busy || instance.HeldBy != 0 || instance.Claimed
	u.ordinal = instance.Ordinal
	return &u
}

func (u *Unit) numbered(position int) *Unit {
	u.SMI = or(u.Card.SMIIndex, position)
	return u
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// Distance says how far the unit is from a PCI address. Devices behind one switch have neighbouring buses.
func (u *Unit) Distance(address string) uint64 {
	other, _ := PCIOrder(address)
	return max(u.pci, other) - min(u.pci, other)
}

// Unusable says why no rank can have the unit, or is empty. mps says that NVIDIA's Multi-Process Service is running.
func (u *Unit) Unusable(mps bool) string {
	switch {
	case u.Card.Mode == Lost:
		return "the driver has lost it"
	case u.Card.Mode == Prohibited:
		return "its compute mode is prohibited"
	case u.Card.MIG != nil && len(u.Card.MIG) == 0:
		return "it is in MIG mode and has no instance"
	case u.TakesOneProcess(mps) && u.HeldBy != 0:
		return fmt.Sprintf("it is exclusive and held by process %d", u.HeldBy)
	}
	return ""
}

// TakesOneProcess tells whether the driver refuses a second process on the unit.
func (u *Unit) TakesOneProcess(mps bool) bool { return u.Card.Mode == Exclusive && !mps }

// WithPrefix finds the one unit whose UUID starts so. A card in MIG mode stands for its first instance.
func WithPrefix(units []*Unit, prefix string) *Unit {
	const kind = len("GPU-")
	starts := func(uuid string) bool {
		if len(prefix) <= kind || len(prefix) > len(uuid) {
			return false
		}
		return uuid[:kind] == prefix[:kind] && strings.EqualFold(uuid[:len(prefix)], prefix)
	}
	var found *Unit
	for _, unit := range units {
		byCard := starts(unit.Card.UUID)
		switch {
		case !byCard && !starts(unit.UUID):
		case found == nil:
			found = unit
		case !byCard || unit.Card != found.Card:
			return nil
		}
	}
	return found
}
