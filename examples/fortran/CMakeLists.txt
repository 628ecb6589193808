cmake_minimum_required(VERSION 3.20)
project(RankyokeExamples LANGUAGES Fortran)

find_package(Rankyoke REQUIRED)
find_package(OpenMP REQUIRED)
find_package(OpenACC REQUIRED)
separate_arguments(openacc NATIVE_COMMAND "${OpenACC_Fortran_FLAGS}")

foreach(example heat listener offload ordered pi queues ring share whereami)
  add_executable(${example} ${example}.f90)
  target_link_libraries(${example} PRIVATE Rankyoke::Fortran)
endforeach()

target_link_libraries(listener PRIVATE OpenMP::OpenMP_Fortran)
target_link_libraries(offload PRIVATE OpenMP::OpenMP_Fortran)
target_link_libraries(ring PRIVATE Rankyoke::MPI_Fortran)

# A compiler that offloads needs the flag when it links too.
target_link_options(offload PRIVATE "SHELL:${OpenMP_Fortran_FLAGS}")

foreach(example heat queues share)
  target_compile_options(${example} PRIVATE ${openacc})
  target_link_options(${example} PRIVATE ${openacc})
endforeach()

# This one is built only on request, because looking for an MPI fails where one is installed without its headers.
option(WITH_SITE_MPI "Also build the example that runs beside the site's MPI" OFF)
if(WITH_SITE_MPI)
  find_package(MPI REQUIRED)
  add_executable(beside beside.f90)
  target_link_libraries(beside PRIVATE Rankyoke::Fortran MPI::MPI_Fortran)
endif()
