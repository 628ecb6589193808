! Passes every sort of array that Fortran has to blocking calls, through the binding that F08, F90 or OWN chooses,
! or else through mpif.h. Each sort has three items, and the memory around them must not change.
#ifdef OWN
#define MPI_Init ryk_init
#define MPI_Finalize ryk_finalize
#define MPI_Comm_rank ryk_comm_rank
#define MPI_Allreduce ryk_allreduce
#define MPI_Bcast ryk_bcast
#define MPI_Sendrecv ryk_sendrecv
#define MPI_COMM_WORLD RYK_COMM_WORLD
#define MPI_IN_PLACE RYK_IN_PLACE
#define MPI_REAL8 RYK_REAL8
#define MPI_CHARACTER RYK_CHARACTER
#define MPI_STATUS_IGNORE RYK_STATUS_IGNORE
#define MPI_SUM RYK_SUM
#endif

program arrays
#if defined F08
  use mpi_f08
#elif defined F90
  use mpi
#elif defined OWN
  use rankyoke
#endif
  implicit none
#if !defined F08 && !defined F90 && !defined OWN
  include 'mpif.h'
#endif
  type atom
    real(8) :: mass, charge, position(2)
  end type atom
  type, extends(atom) :: ion
    real(8) :: radius
  end type ion

  real(8), parameter :: untouched = -1, items(3) = [10, 20, 30]
  real(8), target :: line(9), grid(3, 3)
  type(atom), target :: atoms(3)
  type(ion) :: ions(3)
  real(8), pointer :: charges(:)
  real(8) :: mine(3), plain(3)
  character(4) :: words(3)
  integer :: rank, other, ierror, failures = 0

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  other = 1 - rank
  mine = items + rank
  line = untouched
  grid = untouched
  atoms = atom(untouched, untouched, untouched)
  ions = ion(untouched, untouched, untouched, untouched)
  charges => atoms%charge

#define SORT 'a stride'
#define ARRAY line(2:8:3)
#include "arrays_tried.h"
#define SORT 'a backward stride'
#define ARRAY line(6:4:-1)
#include "arrays_tried.h"
#define SORT 'a row'
#define ARRAY grid(2:2, :)
#include "arrays_tried.h"
#define SORT 'a field'
#define ARRAY atoms%charge
#include "arrays_tried.h"
#define SORT 'an element of a field, backwards'
#define ARRAY atoms(3:1:-1)%position(2)
#include "arrays_tried.h"
#define SORT 'a pointer to a field'
#define ARRAY charges
#include "arrays_tried.h"
#define SORT 'a field of a parent'
#define ARRAY ions%charge
#include "arrays_tried.h"
  call try_dummies(line(1:9:4), grid(1, 2), 3)
  call try_values()
  call try_substrings()
  call try_polymorphic(line(2:6:2))
#ifdef F08
  call try_holding()
#endif

  if (failures > 0) stop 1
  if (rank == 0) print '(a)', 'correct'
  call MPI_Finalize(ierror)

contains

  subroutine check(holds, sort, role)
    logical, intent(in) :: holds
    character(*), intent(in) :: sort, role
    if (holds) return
    print '(4a)', 'failed: ', sort, ' ', role
    failures = failures + 1
  end subroutine check

  logical function same(got, wanted)
    real(8), intent(in) :: got(:), wanted(:)
    same = all(abs(got - wanted) < 0.5)
  end function same

  logical function all_untouched()
    real(8) :: everything(9 + 9 + 3*4 + 3*5)
    everything = [line, grid, transfer(atoms, line), transfer(ions, line)]
    all_untouched = all(abs(everything - untouched) < 0.5)
  end function all_untouched

  subroutine try_dummies(shaped, sized, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: shaped(:), sized(*)
#define SORT 'an assumed shape'
#define ARRAY shaped
#include "arrays_tried.h"
    sized(:n) = mine
    call MPI_Allreduce(MPI_IN_PLACE, sized, n, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
    call check(same(sized(:n), 2*items + 1), 'an assumed size', 'summed in place')
  end subroutine try_dummies

  ! These can only be read.
  subroutine try_values()
    call MPI_Allreduce(mine([3, 1, 2]), plain, 3, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
    call check(same(plain, 2*items([3, 1, 2]) + 1), 'a vector subscript', 'summed')
    atoms%charge = mine
    call MPI_Allreduce(2*atoms%charge, plain, 3, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
    call check(same(plain, 4*items + 2), 'an expression', 'summed')
    call MPI_Allreduce(atoms(3:2)%charge, plain(3:2), 0, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
    call check(same(plain, 4*items + 2), 'an empty field', 'summed')
  end subroutine try_values

  subroutine try_substrings()
    words = '....'
    if (rank == 0) words = ['abcd', 'efgh', 'ijkl']
    call MPI_Bcast(words(:)(2:3), 6, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierror)
    if (rank == 1) call check(all(words == ['.bc.', '.fg.', '.jk.']), 'substrings', 'broadcast')
  end subroutine try_substrings

  subroutine try_polymorphic(anything)
    class(*), intent(inout) :: anything(:)
    select type (anything)
    type is (real(8))
      anything = mine
      call MPI_Allreduce(MPI_IN_PLACE, anything, 3, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
      call check(same(anything, 2*items + 1), 'a selected type', 'summed in place')
    end select
  end subroutine try_polymorphic

#ifdef F08
  ! A request must never hold a copy that the compiler has made.
  subroutine try_holding()
    type(MPI_Request) :: request
    atoms%charge = untouched
    call MPI_Irecv(atoms%charge, 3, MPI_REAL8, other, 0, MPI_COMM_WORLD, request)
    call MPI_Send(mine, 3, MPI_REAL8, other, 0, MPI_COMM_WORLD)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(same(atoms%charge, items + other), 'a field', 'received later')
  end subroutine try_holding
#endif
end program arrays
