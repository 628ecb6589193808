package mpi

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// agree compares the ranks' blocking collectives, under RYK_CHECK=strict, on an engine that does not.
// Different calls end the job. Different types are judged as those of a message are.
func (cs *Collectives) agree(c *communicator, own engine.Description, data *datatype.Type) error {
	all, err := engine.Share(c.Comm, own)
	if err != nil {
		return err
	}
	for rank, theirs := range all {
		if theirs.After(0) != own.After(0) {
			cause, remedy := engine.Disagreement(c.rank, own, rank, theirs)
			fault.Raise(fault.New(abi.ErrNotSame, "%s", cause).Fix("%s", remedy))
		}
		if theirs.Type != own.Type {
			mismatch := cs.calls.host.Checks.Types(rank, theirs.Type, own.Bytes, data)
			err = cmp.Or(err, mismatch)
		}
	}
	return err
}
