#!/usr/bin/env bash
# gate.sh FFNBENCH compare ARGS...
# Runs a comparison as a step of a GitHub job: the table goes to the log and the job summary, and too noisy is a
# warning, since a gate that fails on noise gets switched off.
set -uo pipefail

"$@" --format markdown | tee -a "${GITHUB_STEP_SUMMARY:-/dev/null}"
code=${PIPESTATUS[0]}

case $code in
  0) ;;
  1) echo "::error title=Regression::A case failed, or got slower or larger. The job summary has the table." ;;
  3)
    echo "::warning title=Too noisy to tell::A case may be slower. See the job summary, and run this job again."
    code=0
    ;;
  *) echo "::error title=No comparison::BASE and NEW could not be compared. The log says why." ;;
esac
exit "$code"
