#!/usr/bin/env bash
# Checks formatting, lints and types; every finding is an error. With --fix, reformats first.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

exclusively build tests # clang-tidy reads the compile commands
exclusively ensure_environment lint "$root/scripts/environments/lint.yml"
exclusively prepare_plots # mypy reads Altair's types
PATH=$toolchain/lint/bin:$PATH
cd "$root"

files() { git ls-files -z --cached --others --exclude-standard "$@"; }
formatted=('*.cpp' '*.h' '*.cu' '*.cuh')

if [[ ${1-} == --fix ]]; then
  files "${formatted[@]}" | xargs -0 clang-format -i
  ruff check --quiet --fix-only
  ruff format --quiet
fi

say "clang-format, shellcheck, actionlint, ruff, mypy"
files "${formatted[@]}" | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
actionlint
ruff check --quiet
ruff format --quiet --check
mypy --no-error-summary

say "clang-tidy"
# Clang has to be shown the standard library of the compiler that builds the project.
gcc_folder=$(dirname "$("$toolchain/build/bin/x86_64-conda-linux-gnu-g++" -print-libgcc-file-name)")
files '*.cpp' | grep -zFf <(sed -n "s|.*\"file\": \"$root/\(.*\)\".*|\1|p" build/compile_commands.json) |
  xargs -0 -n 1 -P "$(compiler_jobs)" clang-tidy -p build --quiet --extra-arg=-Wno-ignored-gch \
    --extra-arg="--gcc-install-dir=$gcc_folder" --extra-arg="--sysroot=$toolchain/build/x86_64-conda-linux-gnu/sysroot"
