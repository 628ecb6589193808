package mpi

import (
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
)

var emptyStatus = abi.Status{Source: abi.AnySource, Tag: abi.AnyTag}

// report fills a status. As in MPI, it leaves the error field alone.
func report(got engine.Status, status abi.Ptr[abi.Status]) {
	if status == 0 {
		return
	}
	s := status.Ref()
	s.Source = got.Source
	s.Tag = got.Tag
	s.SetBytes(got.Bytes)
	s.SetCancelled(got.Cancelled)
}

// GetCount gives the number of elements that a status describes, or RYK_UNDEFINED if that is not a whole number.
func (rs *Requests) GetCount(status abi.Ptr[abi.Status], handle abi.Datatype, count abi.CountRef) error {
	t, err := rs.calls.Types.find(handle)
	if err != nil {
		return err
	}
	bytes := status.Ref().Bytes()
	switch {
	case bytes == 0:
		count.Set(0)
	case t.Size > 0 && bytes%t.Size == 0:
		count.Set(bytes / t.Size)
	default:
		count.Set(abi.Undefined)
	}
	return nil
}

// GetElements is GetCount for basic elements.
func (rs *Requests) GetElements(status abi.Ptr[abi.Status], handle abi.Datatype, count abi.CountRef) error {
	t, err := rs.calls.Types.find(handle)
	if err != nil {
		return err
	}
	basics, whole := t.Basics(status.Ref().Bytes())
	if !whole {
		basics = abi.Undefined
	}
	count.Set(basics)
	return nil
}

// StatusSetElements sets what GetElements will give.
func (rs *Requests) StatusSetElements(status abi.Ptr[abi.Status], handle abi.Datatype, count int) error {
	t, err := rs.calls.Types.find(handle)
	if err != nil {
		return err
	}
	if most, _ := t.Basics(math.MaxInt); count < 0 || t.Size > 0 && count > most {
		return badCount("count", count)
	}
	status.Ref().SetBytes(t.Bytes(count))
	return nil
}

// TestCancelled tells whether a request was withdrawn.
func (rs *Requests) TestCancelled(status abi.Ptr[abi.Status], flag abi.Ptr[int32]) error {
	flag.Set(abi.Flag(status.Ref().Cancelled()))
	return nil
}

// StatusSetCancelled sets what TestCancelled will say.
func (rs *Requests) StatusSetCancelled(status abi.Ptr[abi.Status], flag int) error {
	status.Ref().SetCancelled(flag != 0)
	return nil
}

// CopyStatus converts a status between languages, in all of which it has one layout.
func (rs *Requests) CopyStatus(from, to abi.Ptr[abi.Status]) error {
	to.Set(*from.Ref())
	return nil
}
