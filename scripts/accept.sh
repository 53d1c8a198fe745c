#!/usr/bin/env bash
# Tries a built tree or an unpacked package on this machine's devices, within a fixed time. See docs/checking.md.
set -euo pipefail

usage() {
  cat <<'END'
usage: accept.sh [-o DIR] [--seconds N] [--device A,B]

  -o DIR         a new folder for the logs, the reference runs and summary.txt (default accept-<time>)
  --seconds N    for everything together (default 480)
  --device A,B   ids from `ffnbench devices` (default: one of each kind, but no software device)

FFNBENCH names the program, if it is not the one that came with this script. PYTHON names one that has PyTorch.
END
}

fail() { printf 'accept.sh: %s\n' "$*" >&2; exit 2; }

here=$(CDPATH='' cd -- "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")" && pwd -P)
folder=accept-$(date -u +%Y%m%d-%H%M%S) seconds=480 named='' python=${PYTHON:-python3}
while (($# > 0)); do
  [[ $1 != -h && $1 != --help ]] || { usage; exit; }
  [[ $1 == -o || $1 == --seconds || $1 == --device ]] || fail "unknown argument $1; --help shows the usage"
  (($# > 1)) || fail "$1 needs a value"
  case $1 in
    -o) folder=$2 ;;
    --seconds) seconds=$2 ;;
    --device) named=$2 ;;
  esac
  shift 2
done
[[ $seconds =~ ^[1-9][0-9]{0,5}$ ]] || fail "--seconds takes a whole number from 1 to 999999"

program=${FFNBENCH:-$here/../build/bin/ffnbench}
[[ -n ${FFNBENCH-} || -x $program ]] || program=$here/../../bin/ffnbench
inventory=$("$program" devices --json) || fail "cannot run ffnbench; build it with scripts/run.sh, or set FFNBENCH"

# GPUs first, since those are what is rarely at hand.
choose_devices() {
  local backend id its_backend hardware software seen=''
  for backend in cuda vulkan other; do
    while IFS='|' read -r id its_backend hardware software; do
      [[ $its_backend == cuda || $its_backend == vulkan ]] || its_backend=other
      [[ $its_backend == "$backend" ]] || continue
      if [[ -n $named ]]; then
        [[ ,$named, == *",$id,"* ]] || continue
      else
        [[ $software == false && $seen != *"<$backend $hardware>"* ]] || continue
      fi
      seen+="<$backend $hardware>"
      devices+=("$id")
    done < <(grep -oE '"id":"[^"]*","backend":"[^"]*"|"hardware_id":"[^"]*","software":[a-z]*' <<<"$inventory" |
      sed -E 's/"[a-z_]*"://g; s/",/|/; s/"//g' | paste -d'|' - -)
  done
}
devices=()
choose_devices
for id in ${named//,/ }; do
  [[ " ${devices[*]} " == *" $id "* ]] || fail "there is no device $id; \`ffnbench devices\` lists their ids"
done
((${#devices[@]} > 0)) || fail "there is no device; \`ffnbench devices\` says why"
[[ ! -e $folder || -z $(ls -A -- "$folder") ]] || fail "$folder is not empty; choose another with -o"
mkdir -p -- "$folder/reference" || fail "cannot write in $folder"
folder=$(CDPATH='' cd -- "$folder" && pwd)

note() { printf '%-28s %s\n' "$@" | tee -a "$folder/summary.txt"; }

while IFS='|' read -r name reason; do note "$name" "unavailable: $reason"; done < <(
  sed -nE 's/.*"unavailable": ?\{(.*)\}.*/\1/p' <<<"$inventory" | grep -oE '"[^"]*":"([^"\\]|\\.)*"' |
    sed -E 's/^"([^"]*)":"(.*)"$/\1|\2/'
)

# The parts. Each is a function that takes a device.

check() { "$program" check --device "$1"; }

sanitize() {
  "$sanitizer" "${@:2}" --target-processes all --report-api-errors no --error-exitcode 1 "$program" check --device "$1"
}
memcheck() { sanitize "$1" --tool memcheck; }
racecheck() { sanitize "$1" --tool racecheck --kernel-name kns=ffnbench; } # cuBLASLt's kernels are not ours to judge

# Rows are printed as they are measured, and those that matter most come first.
pytorch() {
  local peer status=0
  peer=$(printf '%q ' "$python" "$here/peers/torch_ffn.py")
  versus() { "$python" "$here/peers/versus.py" --ffnbench "$program" --device "$device" --rounds 1 "$@" || failed; }
  failed() { echo FAILED; status=1; }
  local device=$1
  if [[ $device != cuda* ]]; then
    versus --peer "$peer"
    return $status
  fi
  local half=f16 bytes=int8 precisions
  precisions=$(grep -oE "\"id\":\"$device\"[^]]*" <<<"$inventory")
  [[ $precisions != *'"bf16"'* ]] || half=bf16
  [[ $precisions != *'"fp8"'* ]] || bytes+=,fp8
  peer+="--device $device --modes serving"
  versus --peer "$peer" --precision $half --shapes 4096x14336,768x2048 --batch 1,512
  versus --peer "$peer" --precision $bytes --shapes 4096x14336 --batch 1,512
  versus --peer "$peer" --precision $half --shapes 4096x14336,768x2048 --batch 512 --train
  versus --peer "$peer,autotune" --precision $half --shapes 768x2048,2048x8192,4096x14336 --batch 1,8,64,512,4096
  return $status
}

reference() { "$program" run quick --device "$1" --label reference -o "$folder/reference/${1/:/-}"; }

parts=() # each "WEIGHT FUNCTION DEVICE"
for id in "${devices[@]}"; do parts+=("$([[ $id == cpu ]] && echo 20 || echo 120) check $id"); done
first_cuda=$([[ ${devices[0]} == cuda* ]] && echo "${devices[0]}" || true)
sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer || true)
if [[ -n $first_cuda && -n $sanitizer ]]; then
  parts+=("35 memcheck $first_cuda" "25 racecheck $first_cuda")
else
  note compute-sanitizer "skipped: it needs a CUDA device, and compute-sanitizer on PATH"
fi
compared=${first_cuda:-$([[ " ${devices[*]} " == *" cpu "* ]] && echo cpu || true)}
has_torch="import sys, torch; sys.exit('$compared' != 'cpu' and not torch.version.cuda)"
if [[ -n $compared ]] && "$python" -c "$has_torch" 2>/dev/null; then
  parts+=("90 pytorch $compared")
else
  note pytorch "skipped: it needs CUDA or the CPU, and PYTHON set to one that has PyTorch for it"
fi
for id in "${devices[@]}"; do parts+=("50 reference $id"); done

# Runs a command in a process group of its own, and after so many seconds tells the whole group to stop and save.
within() {
  local deadline=$((SECONDS + $1))
  set -m
  ("${@:2}") &
  running=$!
  set +m
  while kill -0 $running 2>/dev/null && ((SECONDS < deadline)); do sleep 0.1; done
  kill -0 $running 2>/dev/null || { wait $running; return; }
  stop_running
  return 124
}

stop_running() {
  kill -TERM -- -"$running" 2>/dev/null || true
  for _ in {1..20}; do kill -0 -- -"$running" 2>/dev/null && sleep 0.1; done
  kill -KILL -- -"$running" 2>/dev/null || true
  wait "$running" || true
}

running=''
trap '[[ -z $running ]] || stop_running; exit 130' INT TERM HUP
{ "$program" --version && "$program" devices; } >"$folder/devices.txt" 2>&1 || true
weights=0 failures=0
if [[ -z $named && -z $first_cuda && -e /proc/driver/nvidia/version ]]; then
  note cuda "FAILED: this machine has NVIDIA's driver, and ffnbench finds no card; see devices.txt"
  failures=1
fi
for part in "${parts[@]}"; do weights=$((weights + ${part%% *})); done
for part in "${parts[@]}"; do
  read -r weight name id <<<"$part"
  # A part gets its share of the time that is left, less what stopping it may take. A check comes before all else.
  left=$((seconds - SECONDS - 3))
  limit=$((left * weight / weights))
  [[ $name != check ]] || limit=$((limit > weight ? limit : weight < left ? weight : left))
  weights=$((weights - weight))
  log=$folder/$name-${id/:/-}.txt started=$SECONDS status=0
  ((limit > 0)) || { note "$name $id" "not run: no time was left"; continue; }
  within "$limit" "$name" "$id" >"$log" 2>&1 </dev/null || status=$?
  # A part that was cut short has no exit code to tell of what it had found by then.
  if ((status != 0 && status != 124)) || grep -qE 'FAILED|cases failed|^=+ (Invalid|.*hazard detected|.*Race rep)' "$log"; then
    outcome=FAILED failures=$((failures + 1))
  else
    outcome=$( ((status == 0)) && echo passed || echo "cut short")
  fi
  note "$name $id" "$outcome after $((SECONDS - started)) s; see ${log##*/}"
done
echo "Everything is in $folder"
((failures == 0))
