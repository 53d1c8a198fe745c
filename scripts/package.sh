#!/usr/bin/env bash
# Leaves build/ffnbench-VERSION-linux-x86_64.tar.gz, with every backend. It runs wherever it is
# unpacked, on any Linux with glibc 2.28 or newer.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# Each library's licence travels with it. Conda records which package a file came from, and where it unpacked that.
copy_licences() {
  local tree=$1 library record licences
  for library in "$tree"/lib/ffnbench/*; do
    while read -r record; do
      licences=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")/info/licenses
      mkdir -p "$tree/share/doc/ffnbench/licences"
      sed -n "s/.*\"license\": \"\(.*\)\".*/$(basename "$record" .json): \1/p" "$record"
      [[ ! -d $licences ]] || cp -RT "$licences" "$tree/share/doc/ffnbench/licences/$(basename "$record" .json)"
    done < <(grep -lsF "\"lib/${library##*/}\"" "$toolchain"/{build,ggml,vulkan}/conda-meta/*.json)
  done | sort -u >"$tree/licences.txt"
  mv "$tree/licences.txt" "$tree/share/doc/ffnbench/licences/README.txt"
}

package() {
  local version name stage=$root/build/package
  build all programs
  read -r _ version _ < <("$root/build/bin/ffnbench" --version)
  name=ffnbench-$version-linux-x86_64
  rm -rf "$stage" "$root"/build/ffnbench-*.tar.gz
  "$toolchain/build/bin/cmake" --install "$root/build" --prefix "$stage/$name" >/dev/null
  copy_licences "$stage/$name"
  tar -C "$stage" --owner=0 --group=0 -czf "$stage/draft" "$name"
  mv "$stage/draft" "$root/build/$name.tar.gz"
  rm -rf "$stage"
  echo "$root/build/$name.tar.gz"
}

exclusively package
