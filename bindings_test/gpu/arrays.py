"""Passes arrays through mpi4py. The argument names the module that makes them: cupy, or numpy where there is no GPU."""

import importlib
import sys
from types import ModuleType

from mpi4py import MPI

world = MPI.COMM_WORLD
following = (world.rank + 1) % world.size
preceding = (world.rank - 1) % world.size


def settle(arrays: ModuleType) -> None:
    """Waits for the kernels that fill the arrays, as mpi4py requires before it is given one."""
    if arrays.__name__ == "cupy":
        arrays.cuda.get_current_stream().synchronize()


def pass_round(arrays: ModuleType, length: int) -> None:
    sent = arrays.arange(length, dtype="float64") + world.rank
    got = arrays.zeros_like(sent)
    settle(arrays)
    requests = [world.Irecv(got, source=preceding), world.Isend(sent, dest=following)]
    MPI.Request.Waitall(requests)
    assert (got == arrays.arange(length) + preceding).all()


def combine(arrays: ModuleType, length: int) -> None:
    values = arrays.full(length, world.rank + 1, dtype="float32")
    settle(arrays)
    world.Allreduce(MPI.IN_PLACE, values)
    assert (values == world.size * (world.size + 1) // 2).all()

    values = arrays.full(length, world.rank, dtype="int64")
    gathered = arrays.zeros((world.size, length), dtype="int64")
    settle(arrays)
    world.Allgather(values, gathered)
    world.Bcast(values, root=world.size - 1)
    assert (gathered == arrays.arange(world.size)[:, None]).all()
    assert (values == world.size - 1).all()


def combine_halves(arrays: ModuleType) -> None:
    """Adds half-precision numbers, if the MPI that mpi4py was built for has a type for them."""
    if MPI.FLOAT16_T == MPI.DATATYPE_NULL:
        return
    values = arrays.full(1000, 0.5, dtype="float16")
    settle(arrays)
    world.Allreduce(MPI.IN_PLACE, [values, MPI.FLOAT16_T])
    assert (values == 0.5 * world.size).all()


def pass_column(arrays: ModuleType) -> None:
    side = 100
    grid = arrays.full((side, side), world.rank, dtype="float64")
    column = MPI.DOUBLE.Create_vector(side, 1, side).Commit()
    settle(arrays)
    world.Sendrecv_replace([grid, 1, column], dest=following, source=preceding)
    column.Free()
    assert (grid[:, 0] == preceding).all()
    assert (grid[:, 1:] == world.rank).all()


def main() -> None:
    arrays = importlib.import_module(sys.argv[1])
    for length in (1, 1000, 1 << 22):
        pass_round(arrays, length)
        combine(arrays, length)
    pass_column(arrays)
    if hasattr(MPI, "FLOAT16_T"):
        combine_halves(arrays)
    names = world.gather(MPI.Get_library_version().split()[0])
    if world.rank == 0:
        print(f"correct: {len(names)} ranks on {names[0]}, with arrays of {arrays.__name__}")


main()
