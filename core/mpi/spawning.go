package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// These are the calls of MPI that we do not serve. A job's ranks are fixed when it starts, and we open no socket.

const startTogether = "start all the programs as one job, as in mpiexec -n 1 ./manager : -n 4 ./worker, and connect " +
	"them with ryk_comm_split and ryk_intercomm_create; or use another MPI for this program"

// CommGetParent says that this job was not spawned.
func (m *Calls) CommGetParent(parent abi.Ptr[abi.Comm]) error {
	parent.Set(abi.CommNull)
	return nil
}

// CommSpawn fails. At the root it also gives an error code for each process that was asked for.
func (m *Calls) CommSpawn(
	processes, root int, comm abi.Comm, intercomm abi.Ptr[abi.Comm], codes abi.Ptr[int32],
) error {
	a := m.check(comm)
	if a.err != nil {
		return a.err
	}
	intercomm.Set(abi.CommNull)
	if a.comm.rank == root && codes != 0 {
		for i := range processes {
			codes.At(i).Set(abi.ErrSpawn)
		}
	}
	return fault.New(abi.ErrSpawn, "Rankyoke cannot add processes to a running job").Fix(startTogether)
}

// CommSpawnMultiple is CommSpawn for several programs. Only the root's arrays mean anything.
func (m *Calls) CommSpawnMultiple(
	programs int, processes abi.Ptr[int32], root int, comm abi.Comm, intercomm abi.Ptr[abi.Comm], codes abi.Ptr[int32],
) error {
	a := m.check(comm)
	total := 0
	if a.err == nil && a.comm.rank == root {
		for _, n := range array(&a, "array_of_maxprocs", processes, "count", programs) {
			total += int(n)
		}
	}
	if a.err != nil {
		return a.err
	}
	return m.CommSpawn(total, root, comm, intercomm, codes)
}

// RefusePort fails a call that would connect two jobs. The communicator is NULL if the call makes none.
func (m *Calls) RefusePort(class int, newcomm abi.Ptr[abi.Comm]) error {
	newcomm.Set(abi.CommNull)
	return fault.New(class, "Rankyoke has no ports or service names, and cannot connect two jobs").Fix(startTogether)
}

// RegisterDatarep fails, since no file access calls a program's conversions.
func (*Files) RegisterDatarep(name abi.Text) error {
	return fault.New(abi.ErrUnsupportedOperation, "Rankyoke cannot add the data representation %q", name.String()).
		Fix("use external32 for portable files, or convert the data before writing it")
}
