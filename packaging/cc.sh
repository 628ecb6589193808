#!/bin/bash
# The toolchain's gcc, kept from this machine. package.sh puts a copy beside a link to gcc and its built-in specs.
# The installed specs would add a run path into the toolchain, and gorgonia.org/cu names /usr/include and /usr/lib.
arguments=()
for argument; do
  [[ $argument =~ ^-[IL]/usr/(include|lib|lib64|lib/x86_64-linux-gnu)/?$ ]] || arguments+=("$argument")
done
exec "$(readlink "${0%/*}/gcc")" -specs="${0%/*}/specs" "${arguments[@]}"
