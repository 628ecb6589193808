package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

var emptyStatus = abi.Status{Source: abi.AnySource, Tag: abi.AnyTag}

// report fills a status. As in MPI, it leaves the error field alone.
func report(got engine.Status, status abi.Ptr[abi.Status]) {
	if status != 0 {
		s := status.Ref()
		s.Source, s.Tag = got.Source, got.Tag
		s.SetBytes(got.Bytes)
		s.SetCancelled(got.Cancelled)
	}
}

func (rs *Requests) GetCount(status abi.Ptr[abi.Status], handle abi.Datatype, count abi.Ptr[int32]) error {
	return ask(rs.calls, handle, count, func(t *datatype.Type) int32 {
		switch bytes := status.Ref().Bytes(); {
		case bytes == 0:
			return 0
		case t.Size > 0 && bytes%t.Size == 0:
			return narrow(bytes / t.Size)
		}
		return abi.Undefined
	})
}

func basics(status abi.Ptr[abi.Status], t *datatype.Type) int {
	if count, whole := t.Basics(status.Ref().Bytes()); whole {
		return count
	}
	return abi.Undefined
}

func (rs *Requests) GetElements(status abi.Ptr[abi.Status], handle abi.Datatype, count abi.Ptr[int32]) error {
	return ask(rs.calls, handle, count, func(t *datatype.Type) int32 { return narrow(basics(status, t)) })
}

func (rs *Requests) GetElementsX(status abi.Ptr[abi.Status], handle abi.Datatype, count abi.Ptr[int]) error {
	return ask(rs.calls, handle, count, func(t *datatype.Type) int { return basics(status, t) })
}

func (rs *Requests) StatusSetElements(status abi.Ptr[abi.Status], handle abi.Datatype, count int) error {
	a := rs.calls.checker()
	t := a.datatype("datatype", handle)
	if a.note(notNegative("count", count)); a.err == nil {
		status.Ref().SetBytes(t.Bytes(count))
	}
	return a.err
}

func (rs *Requests) TestCancelled(status abi.Ptr[abi.Status], flag abi.Ptr[int32]) error {
	return give(nil, flag, abi.Flag(status.Ref().Cancelled()))
}

func (rs *Requests) StatusSetCancelled(status abi.Ptr[abi.Status], flag int) error {
	status.Ref().SetCancelled(flag != 0)
	return nil
}

func (rs *Requests) CopyStatus(from, to abi.Ptr[abi.Status]) error { return give(nil, to, *from.Ref()) }
