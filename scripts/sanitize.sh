#!/usr/bin/env bash
# Builds the harness, the CPU backend and the emulated CUDA backend under AddressSanitizer and UBSan in build-sanitize/,
# and runs their tests.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

folder=$root/build-sanitize

build_sanitized() {
  local fresh=() options=()
  prepare_libraries
  prepare_cuda tests
  [[ $folder/CMakeCache.txt -nt $toolchain/build/.created ]] || fresh=(--fresh)
  run_cmake "$toolchain/configure-sanitize.log" --preset sanitize "${fresh[@]}" "${options[@]}"
  run_ninja "$folder" --quiet ffnbench ffnbench-fake harness_tests cpu_tests conformance_cpu \
    conformance_cuda_emulated cuda_emulation_tests
}

exclusively build_sanitized
export UBSAN_OPTIONS=print_stacktrace=1 RC_PARAMS="seed=1 max_success=10"
export LSAN_OPTIONS="suppressions='$root/scripts/known-leaks.txt':print_suppressions=0"
# Those that are left out are slow here, and run the same code on more or larger cases.
"$folder/tests/harness_tests" --gtest_brief=1 --gtest_filter='-Verification.RaisesNoFalseAlarmOnTinyShapes'
"$folder/tests/cpu_tests" --gtest_brief=1
"$folder/tests/conformance_cpu" --gtest_brief=1 --gtest_filter='-*OneSideTinyOrLarge'
emulated() { # a second stack for each of thousands of emulated threads would take most of the time
  ASAN_OPTIONS=detect_stack_use_after_return=0 OMP_NUM_THREADS=1 FFNBENCH_TEST_ONE_IN=101 FFNBENCH_TEST_CHECK_ONE_IN=3 \
    FFNBENCH_EMULATED_SEED=3 "$folder/tests/$1" --gtest_brief=1 "${@:2}"
}
emulated conformance_cuda_emulated --gtest_filter='*CasesOfCheck' &
emulated conformance_cuda_emulated --gtest_filter='-*CasesOfCheck:*OneSideTinyOrLarge:*WholeMeasurement*'
emulated cuda_emulation_tests
wait $!
cd "$root"
FFNBENCH_BUILD=$folder exec "$toolchain/build/bin/python" -B -m pytest -q -p no:cacheprovider \
  harness/tests/cli/test_{lost_candidates,resume,run,shard}.py
