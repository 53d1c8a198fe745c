#!/usr/bin/env bash
# Sets up, builds every backend that compiles here, and runs all tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

exclusively build all
exclusively prepare_plots
exec "$toolchain/build/bin/ctest" --test-dir "$root/build" --output-on-failure --no-tests=error -j 2 "$@"
