package mpi

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// agree compares a blocking collective on an engine that does not.
func (cs *Collectives) agree(c *communicator, own engine.Description, data *datatype.Type) error {
	all, err := engine.Share(c.Comm, own)
	for rank, theirs := range all {
		if err == nil && theirs.After(0) != own.After(0) {
			cause, remedy := engine.Disagreement(c.rank, own, rank, theirs)
			fault.Raise(fault.New(abi.ErrNotSame, "%s", cause).Fix("%s", remedy))
		}
		if theirs.Type != own.Type {
			err = cmp.Or(err, cs.calls.host.Checks.Types(rank, theirs.Type, own.Bytes, data))
		}
	}
	return err
}

func (cs *Collectives) runCompared(c *communicator) error {
	call := c.call
	if err := cs.agree(c, call.Describe(), call.DataType()); err != nil {
		fault.Raise(err)
	}
	return c.Run(&call)
}
