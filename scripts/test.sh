#!/usr/bin/env bash
# Sets up, builds every backend, and runs the tests. With --all first, it builds every CUDA architecture and adds the
# slow tests. Other arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

scope=tests selection=(--label-exclude slow)
[[ ${1-} != --all ]] || { scope=all selection=() && shift; }
exclusively build $scope
exclusively prepare_plots
exec "$toolchain/build/bin/ctest" --test-dir "$root/build" --output-on-failure --no-tests=error -j 2 "${selection[@]}" "$@"
