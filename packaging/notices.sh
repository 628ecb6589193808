#!/bin/bash
# Prints the licences of all that the library and the command contain. It fails if one cannot be found.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=1 GOWORK=off

section() { printf '\n======== %s ========\n\n' "$1"; }

licences() {
  section "$1"
  if [ -z "$(find "$2/" -maxdepth 1 -iname 'licen[cs]e*')" ]; then
    echo "$1 has no licence file in $2" >&2
    exit 1
  fi
  find "$2/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -name 'NOTICE*' -o -name PATENTS \) -print0 | sort -z | xargs -0 cat
}

echo "librankyoke.so and the rankyoke command contain the following software."
licences "Go $(go env GOVERSION)" "$(go env GOROOT)"
go list -tags cu,netgo -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./capi ./core/tool/rankyoke |
  sort -u | while read -r module version folder; do licences "$module $version" "$folder"; done

# This header's terms ask for their place in the documentation.
section "nvml.h, in github.com/NVIDIA/go-nvml"
sed -n '/Copyright/,/\*\//{p;/\*\//q}' "$(go list -m -f '{{.Dir}}' github.com/NVIDIA/go-nvml)/pkg/nvml/nvml.h"
