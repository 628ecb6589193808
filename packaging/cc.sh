#!/bin/bash
# A gcc that is kept from this machine's headers and libraries, which gorgonia.org/cu names.
# package.sh and cross.sh put a copy beside a link to the real gcc, and a file with a flag for it on each line.
mapfile -t arguments <"${0%/*}/flags"
for argument; do
  [[ $argument =~ ^-[IL]/usr/(include|lib|lib64|lib/x86_64-linux-gnu)/?$ ]] || arguments+=("$argument")
done
exec "$(readlink "${0%/*}/gcc")" "${arguments[@]}"
