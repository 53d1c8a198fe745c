#!/usr/bin/env bash
# Sets up, builds, and runs `ffnbench ARGS...`. With no arguments: `ffnbench run`.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

exclusively build programs
[[ $# -gt 0 ]] || set -- run
[[ $1 != plot || -n ${FFNBENCH_PYTHON-} ]] || exclusively prepare_plots
exec "$root/build/bin/ffnbench" "$@"
