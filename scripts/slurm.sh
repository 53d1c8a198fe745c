#!/usr/bin/env bash
# Submits a sweep to Slurm as job arrays, and a last job that prints and plots the results. See docs/fleets.md.
set -euo pipefail

usage() {
  cat <<'END'
usage: slurm.sh -o DIR [--shards N] [--partitions A,B] [--cpus N] [--sbatch OPTION]... [--] [SCENARIO] [axes]

  -o DIR             where results, logs and the report go; every node has to see it, and ffnbench
  --shards N         split the sweep into N jobs, for nodes that are alike (default 1)
  --partitions A,B   run the whole sweep on each of these (default: Slurm's default partition)
  --cpus N           take N CPUs instead of a whole node, whose other jobs then disturb the times
  --sbatch OPTION    one more option for sbatch, as in --sbatch --gres=gpu:1

The rest is for `ffnbench run`. FFNBENCH names the program, if it is not the one that came with this script.
END
}

fail() { printf 'slurm.sh: %s\n' "$*" >&2; exit 2; }

# Where Slurm does not confine a job, ffnbench would see the whole node.
keep_to_cpus() {
  local in_order ids range id cpus=''
  (($(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc) > SLURM_CPUS_ON_NODE)) || return 0
  # Slurm numbers a node's CPUs by socket, core and thread, which the kernel need not do.
  mapfile -t in_order < <(lscpu --parse=SOCKET,CORE,CPU | grep -v '^#' | sort -t, -k1,1n -k2,2n -k3,3n | cut -d, -f3)
  ids=$(scontrol --details show job "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" | sed -n 's/.*CPU_IDs=\([0-9,-]*\).*/\1/p')
  for range in ${ids//,/ }; do
    for id in $(seq "${range%-*}" "${range#*-}"); do cpus+=,${in_order[id]}; done
  done
  echo "Slurm binds no CPUs here, so this job binds itself to ${cpus#,}."
  taskset -cp "${cpus#,}" $$ >/dev/null
}

keep_to_gpus() {
  local gres total=0 count
  gres=$(sinfo --noheader --Node --nodes="$SLURMD_NODENAME" --format=%G | sort -u | sed 's/([^)]*)//g' | tr , '\n')
  while read -r count; do total=$((total + count)); done < <(sed -n 's/^gpu:\(.*:\)\?\([0-9]*\)$/\2/p' <<<"$gres")
  ((${SLURM_GPUS_ON_NODE:-0} < total)) || return 0
  [[ ${SLURM_GPUS_ON_NODE:-0} -gt 0 ]] || export CUDA_VISIBLE_DEVICES=''
  if ! grep -qi '^ConstrainDevices *= *yes' < <(scontrol show config); then
    echo "Vulkan cannot tell this job's GPUs from the node's others, so it is switched off."
    export VK_LOADER_DRIVERS_DISABLE='*'
  fi
}

# run_part PROGRAM NAME SHARDS ARGS…. A job that Slurm starts again carries on where it was.
run_part() {
  local program=$1 name=$2 shards=$3 part=()
  shift 3
  keep_to_cpus
  keep_to_gpus
  ((shards == 1)) || { name+=-$SLURM_ARRAY_TASK_ID; part=(--shard "$SLURM_ARRAY_TASK_ID/$shards"); }
  exec "$program" run "$@" "${part[@]}" --resume -o "$name.json"
}

# report PROGRAM DIR
report() {
  "$1" show "$2" | tee "$2/table.txt"
  "$1" plot "$2" -o "$2/report"
}

find_program() {
  local here candidate
  here=$(dirname "$(readlink -f "$0")")
  for candidate in "${FFNBENCH-}" "$here/../../bin/ffnbench" "$here/../build/bin/ffnbench"; do
    [[ -x $candidate ]] && readlink -f "$candidate" && return
  done
  fail "ffnbench is not beside this script; build it with scripts/run.sh, or set FFNBENCH"
}

submit() {
  local folder='' shards=1 partitions=('') node=(--exclusive) options=()
  local program part=() partition jobs='' job logs label=()
  while [[ $# -gt 0 ]]; do
    case $1 in
      -h | --help) usage && return ;;
      -o | --shards | --partitions | --cpus | --sbatch) [[ -n ${2-} ]] || fail "$1 needs a value" ;;&
      --shards | --cpus) [[ $2 =~ ^[1-9][0-9]{0,4}$ ]] || fail "$1 takes a whole number from 1, not \"$2\"" ;;&
      -o) folder=$2 ;;
      --shards) shards=$2 ;;
      --partitions) IFS=', ' read -ra partitions <<<"$2" ;;
      --cpus) node=("--cpus-per-task=$2") ;;
      --sbatch) options+=("$2") ;;
      --) shift && break ;;
      *) break ;;
    esac
    shift 2
  done
  [[ -n $folder ]] || { usage >&2 && exit 2; }
  command -v sbatch >/dev/null || fail "sbatch is not on PATH; run this on a cluster's login node"
  program=$(find_program)
  # A mistake should show now, and not after the queue; so should a clash with the flags that each job adds.
  ((shards == 1)) || part=(--shard "1/$shards")
  "$program" plan "$@" "${part[@]}" --resume -o "$folder/" >/dev/null
  mkdir -p "$folder/logs"
  folder=$(readlink -f "$folder")
  logs=${folder//%/%%}/logs

  for partition in "${partitions[@]}"; do # all or none
    job=$(sbatch --test-only ${partition:+"--partition=$partition"} "${node[@]}" "${options[@]}" "$0" 2>&1) || fail "$job"
  done
  for partition in "${partitions[@]}"; do
    # Partitions may hold the same hardware, set up differently.
    [[ ${#partitions[@]} -eq 1 || " $* " == *" --label"[\ =]* ]] || label=("--label=$partition")
    job=$(sbatch --parsable --job-name=ffnbench --array="1-$shards" --nodes=1 --ntasks=1 "${node[@]}" \
      ${partition:+"--partition=$partition"} --output="$logs/${partition:-sweep}-%a.log" "${options[@]}" \
      "$0" --run-part "$program" "$folder/${partition:-sweep}" "$shards" "$@" "${label[@]}")
    jobs+=:${job%%;*}
  done
  job=$(sbatch --parsable --job-name=ffnbench-report --dependency="afterany$jobs" \
    ${partitions[0]:+"--partition=${partitions[0]}"} --output="$logs/report.log" "${options[@]}" \
    "$0" --report "$program" "$folder")
  echo "Submitted jobs${jobs//:/ }. Job ${job%%;*} then writes $folder/table.txt and $folder/report/."
}

case ${1-} in
  --run-part) shift && run_part "$@" ;;
  --report) shift && report "$@" ;;
  *) submit "$@" ;;
esac
