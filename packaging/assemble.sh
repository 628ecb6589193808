#!/bin/bash
# Makes a tarball and a .deb of an installation.
# Usage: assemble.sh PREFIX OUTPUT_FOLDER
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)
version=$(sed -n 's/^Version: //p' "$1/lib/pkgconfig/rankyoke.pc")
case $(readelf --file-header "$1/bin/rankyoke") in
*AArch64*) processor=aarch64 architecture=arm64 ;;
*) processor=x86_64 architecture=amd64 ;;
esac
glibc=$("$here/check-glibc.sh" "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tree=$work/rankyoke-$version
cp -RP "$1" "$tree"
"$here/notices.sh" >"$tree/share/doc/rankyoke/NOTICES"
chmod -R u=rwX,go=rX "$tree"
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner \
  -czf "$2/rankyoke-$version-linux-$processor.tar.gz" "rankyoke-$version"

# The tree stays whole in /opt, and /usr gets links. Installed in /usr, the wrappers would put -I/usr/include before a user's own.
root=$work/deb
mkdir -p "$root/opt" "$root/DEBIAN"
mv "$tree" "$root/opt/rankyoke"
link() {
  local at=$root/usr/${2:-$1}
  mkdir -p "$(dirname "$at")"
  ln -s "$(realpath --no-symlinks --relative-to="$(dirname "$at")" "$root/opt/rankyoke/$1")" "$at"
}
for path in bin/rankyoke include/rankyoke.h lib/{librankyoke.so,librankyoke.so.0,rankyoke,cmake/Rankyoke} \
  share/{rankyoke,doc/rankyoke,bash-completion/completions/rankyoke,fish/vendor_completions.d/rankyoke.fish}; do
  link "$path"
done
for page in "$root"/opt/rankyoke/share/man/man1/*; do
  link "share/man/man1/${page##*/}"
done
for module in rankyoke rankyoke-mpi; do
  link "share/modulefiles/$module" "share/modules/modulefiles/$module"
done
link share/zsh/site-functions/_rankyoke share/zsh/vendor-completions/_rankyoke
mkdir "$root/usr/lib/pkgconfig"
sed '/^prefix=/s|$|/../opt/rankyoke|' "$1/lib/pkgconfig/rankyoke.pc" >"$root/usr/lib/pkgconfig/rankyoke.pc"

cat >"$root/DEBIAN/control" <<END
Package: rankyoke
Version: $version
Architecture: $architecture
Maintainer: The Rankyoke project
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: libc6 (>= $glibc)
Recommends: gcc, gfortran
Suggests: cmake, pkg-config, bash-completion, environment-modules | lmod
Section: science
Priority: optional
Description: GPU binding and MPI for C and Fortran programs
 Gives each rank the right GPU, carries messages and collectives, and explains
 what is wrong. Its mpicc, mpifort and mpiexec are in /usr/lib/rankyoke/mpi/bin,
 off the default path, so another MPI is left as it is.
END
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
(cd "$root" && find opt usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
# Every dpkg reads gzip.
dpkg-deb --root-owner-group -Zgzip --build "$root" "$2/rankyoke_${version}_$architecture.deb" >/dev/null
