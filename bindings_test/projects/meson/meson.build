project('standard', 'c', 'cpp', 'fortran')

programs = '../../programs/mpi'
in_cpp = configure_file(input: programs / 'profiled.c', output: 'profiled.cc', copy: true)

executable('profiled', programs / 'profiled.c', dependencies: dependency('mpi', language: 'c'))
executable('profiled-cpp', in_cpp, dependencies: dependency('mpi', language: 'cpp'))
executable('legacy', programs / 'legacy.f', dependencies: dependency('mpi', language: 'fortran'))
executable('bindings', programs / 'bindings.F90', dependencies: dependency('mpi', language: 'fortran'))
