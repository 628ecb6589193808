#!/bin/bash
# Prints all that an installation offers, a fact to a line. offered.txt records it, and a line there must stay true.
# Usage: offered.sh [--record] PREFIX   --record adds the new lines to offered.txt, and never drops one.
set -euo pipefail
export LC_ALL=C
if [ "$1" = --record ]; then
  record=$(dirname "$0")/offered.txt
  lines=$("$0" "$2")
  exec sort -u -o "$record" "$record" - <<<"$lines"
fi
prefix=$(realpath "$1")
mpi=$prefix/lib/rankyoke/mpi
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

files() {
  find "$prefix" ! -type d ! -path "$prefix/share/doc/*" -printf 'file %P\n' | sed '/modulefiles/s|/[0-9.]*$|/VERSION|'
  readelf -d "$prefix/lib/librankyoke.so" | sed -n 's/.*soname: \[\(.*\)\]/soname \1/p'
}

# Left out: what an archive's own objects call, and what a compiler makes up for a derived type.
symbols() {
  nm -D --defined-only --format=just-symbols "$prefix/lib/librankyoke.so" | sed 's/^/symbol librankyoke.so /'
  for archive in "$prefix"/lib/*.a "$mpi"/lib/*.a; do
    nm -g --defined-only --format=just-symbols "$archive" |
      grep -Ei '^(p?mpix?_|ryk_f08_|ryk_mpi_|__[a-z0-9_]+_MOD_[a-z])' | sed "s/^/symbol ${archive##*/} /"
  done
}

c_headers() {
  local cc=(gcc -w -DRYK_NO_TYPE_CHECKS -I"$prefix/include" -I"$mpi/include"
    -include rankyoke.h -include mpi-ext.h -include openacc/openacc.h)
  "${cc[@]}" -xc -fsyntax-only -aux-info prototypes /dev/null
  sed -n 's|^/\*.*\*/ extern \(.*\);$|prototype \1|p' prototypes
  "${cc[@]}" -xc -E -dD /dev/null |
    awk -v ours="\"$prefix/" '/^# [0-9]/ { keep = index($0, ours); next } keep' >declarations
  grep '^typedef.*;$' declarations | grep -v ' \*ryk_for_'
  sed -n 's/^#define \(acc_[a-z0-9_]*\) /alias \1 /p' declarations
  {
    cat <<'END'
int printf(const char *, ...);
#define CONSTANT(name) printf("constant %s %ld\n", #name, (long)(name));
#define SIZE(type) printf("struct %s size %zu alignment %zu\n", #type, sizeof(type), _Alignof(type));
#define FIELD(type, name, text) printf("field %s at %zu: %s\n", #type, offsetof(type, name), text);
int main(void) {
END
    awk '
      /^#define (RYK|MPIX?|RANKYOKE)_[A-Z0-9_]*[A-Z0-9] +[^ ]/ && $2 != "RYK_NO_TYPE_CHECKS" { print "CONSTANT(" $2 ")" }
      /^ +ryk_acc_[a-z_]+ = / { print "CONSTANT(" $1 ")" }
      /^}/ { type = "" }
      type && NF {
        sub(/^ +/, ""); sub(/;.*/, "")
        name = $NF; sub(/\[.*/, "", name)
        print "FIELD(" type ", " name ", \"" $0 "\")"
      }
      /^typedef struct .* {/ { type = $3; print "SIZE(" type ")" }' declarations
    echo '}'
  } >values.c
  "${cc[@]}" values.c -o values
  ./values
}

# A procedure's line has the names of its arguments, since a caller may use them.
fortran_sources() {
  for source in "$prefix"/share/rankyoke/*.f90 "$mpi/include/mpif.h"; do
    awk -v file="${source##*/}" '
      { sub(/^ +/, ""); $0 = held $0; held = "" }
      /&$/ { held = substr($0, 1, length($0) - 1); next }
      /^end type/ { type = "" }
      type { print "fortran", file, type, ++field, $0; next }
      /^type(, .*)? (:: )?[A-Za-z_]+$/ { type = $NF; field = 0 }
      /parameter.*::/ && $0 ~ /:: (RYK_|ryk_|MPI|acc_)/ || /^common / { print "fortran", file, $0 }
      /^use rankyoke, only/ { print "fortran", file, $0 }
      match($0, /(subroutine|function) (ryk|MPIX?|acc)_[A-Za-z0-9_]*\([^)]*\)/) {
        print "fortran", file, substr($0, RSTART, RLENGTH)
      }' "$source"
  done
}

completions() { "$prefix/bin/rankyoke" __complete "$@" 2>/dev/null | sed '/^:/d; s/\t.*//'; }

commands() {
  for command in $(completions ''); do
    echo "command $command"
    for flag in $(completions "$command" -); do
      echo "flag $command $flag"
      [ "$command" != run ] || [[ $flag != --* ]] || completions run "$flag" '' | sed "s/^/value $flag /"
    done
  done
  { "$prefix/bin/rankyoke" help settings && "$prefix/bin/rankyoke" help run; } 2>&1 |
    grep -o 'RYK_[A-Z_]\+' | sed 's/^/setting /'
  "$mpi/bin/mpiexec" --help | grep '^  -' |
    sed 's/^  //; s/  .*//' | tr ' ' '\n' | sed -n 's/^-/flag mpiexec -/p'
}

cmake_targets() {
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(Offered LANGUAGES Fortran)
find_package(Rankyoke REQUIRED)
get_directory_property(targets IMPORTED_TARGETS)
file(WRITE targets "${targets};")
END
  cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  tr ';' '\n' <targets | sed 's/^/target /'
}

{ files; symbols; c_headers; fortran_sources; commands; cmake_targets; } | sort -u
