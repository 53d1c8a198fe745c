# shellcheck shell=bash
# Sourced by the other scripts: creates environments inside the checkout, and builds with them. It prints only to
# stderr, so that stdout stays the program's.

root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
toolchain=$root/.toolchain
stamp=$root/build/CMakeFiles/configured-by-scripts # holds the options of that configuration
micromamba_url=${FFNBENCH_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0}

say() { printf 'ffnbench: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }

require_supported_machine() {
  local machine
  machine="$(uname -s) on $(uname -m)"
  [[ $machine == "Linux on x86_64" ]] ||
    fail "these scripts are for Linux on x86-64 (WSL2 included), and this is $machine; see docs/building.md"
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --connect-timeout 20 --output "$2" "$1"
  else
    wget --quiet --tries=2 --timeout=20 --output-document="$2" "$1"
  fi
}

download_micromamba() {
  local draft=$toolchain/micromamba.download url=$micromamba_url/micromamba-linux-64 problem='' expected actual
  say "downloading micromamba from $url"
  if download "$url" "$draft" && download "$url.sha256" "$draft.sha256"; then
    expected=$(<"$draft.sha256")
    actual=$(sha256sum <"$draft")
    [[ ${expected:0:64} == "${actual:0:64}" ]] || problem="the download does not match its published checksum"
  else
    problem="the download failed (it needs curl or wget, and a network)"
  fi
  [[ -n $problem ]] || { chmod +x "$draft" && mv "$draft" "$toolchain/micromamba"; }
  rm -f "$draft" "$draft.sha256"
  [[ -z $problem ]] || fail "$problem. Install micromamba, mamba or conda, put it on PATH, and run this again:" \
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

# A .yml file is an environment. A .txt file lists packages to install without their dependencies.
create_environment() {
  local prefix=$1 file=$2 tool=(micromamba) verb=(create --yes)
  if command -v micromamba >/dev/null; then
    :
  elif command -v mamba >/dev/null; then
    tool=(mamba) verb=(env create)
  elif command -v conda >/dev/null; then
    tool=(conda) verb=(env create)
  else
    [[ -x $toolchain/micromamba ]] || download_micromamba
    tool=("$toolchain/micromamba") verb+=(--root-prefix "$toolchain/packages")
  fi
  if [[ $file == *.txt ]]; then
    [[ ${verb[0]} != env ]] || verb=(create)
    verb+=(--no-deps --override-channels --channel conda-forge)
  fi
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "${tool[@]}" "${verb[@]}" --quiet --prefix "$prefix" --file "$file"
}

# ensure_environment NAME FILE. An environment has its own path built in, so a moved checkout needs a new one.
ensure_environment() {
  local prefix=$toolchain/$1 file=$2 recipe specs text
  recipe="$prefix"$'\n'"$(<"$file")"
  [[ -f $prefix/.created && $(<"$prefix/.created") == "$recipe" ]] && return
  say "installing ${file#"$root/"} into ${prefix#"$root/"}; this happens once"
  rm -rf "$prefix"
  create_environment "$prefix" "$file" >&2 || fail "could not install the packages in $file; the reason is above"
  for specs in "$prefix"/lib/gcc/*/*/*specs "$prefix"/bin/*.cfg; do # compilers' settings hold the prefix, unescaped
    [[ -f $specs && $prefix == *" "* ]] || continue
    text=$(<"$specs")
    printf '%s\n\n' "${text//"$prefix"/"${prefix// /\\ }"}" >"$specs"
  done
  printf '%s\n' "$recipe" >"$prefix/.created"
}

# As many compilers as there are CPUs, or as fit in the free memory and this process's cgroup.
compiler_jobs() {
  local per_compiler=$((1200 << 20)) free limit file folder controllers group jobs
  free=$(($(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo) << 10))
  while IFS=: read -r _ controllers group; do
    [[ -z $controllers || $controllers == memory ]] || continue
    folder=/sys/fs/cgroup/$controllers$group
    while [[ $folder == /sys/fs/cgroup* ]]; do
      for file in "$folder/memory.max" "$folder/memory.limit_in_bytes"; do
        [[ -r $file ]] && limit=$(<"$file") && [[ $limit != max ]] && ((limit < free)) && free=$limit
      done
      folder=${folder%/*}
    done
  done </proc/self/cgroup
  jobs=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
  ((free / per_compiler < jobs)) && jobs=$((free / per_compiler))
  echo $((jobs > 1 ? jobs : 1))
}

has_library() { [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) == *"$1 "* ]]; }
has_nvidia_driver() { has_library libcuda.so.1 || [[ -e /proc/driver/nvidia/version ]]; }

# The compute capability that the tests build for: the one of this machine's cards, or 0 for all if they differ.
tested_capability() {
  local found
  found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sort -u | tr -d .) || true
  [[ $found =~ ^[0-9]+$ ]] && echo $((found < 75 ? 89 : found)) && return # no kernel is built for a card before Turing
  has_nvidia_driver && echo 0 || echo 89
}

prepare_libraries() {
  ensure_environment build "$root/environment.yml"
  ensure_environment ggml "$root/scripts/environments/ggml.txt"
}

# prepare_cuda SCOPE adds to `options`. What has once been built stays, so that run.sh does not leave a stale worker
# behind after test.sh, and test.sh does not take architectures away from run.sh.
prepare_cuda() {
  local only=''
  [[ ! -f $stamp || ! $(<"$stamp") =~ FFNBENCH_CUDA_ONLY=([0-9]+) ]] || only=${BASH_REMATCH[1]}
  if [[ $1 == all ]] || { [[ $1 == programs ]] && has_nvidia_driver; }; then
    only=0
  elif [[ $1 == tests && $only != 0 ]]; then
    only=$(tested_capability)
  elif [[ -z $only && ! -e $root/build/bin/ffnbench-cuda ]]; then
    options+=(-DFFNBENCH_CUDA=OFF)
    return
  fi
  ensure_environment cuda "$root/scripts/environments/cuda.yml"
  ensure_environment cutlass "$root/scripts/environments/cutlass.yml"
  options+=("-DFFNBENCH_CUDA_ONLY=${only:-0}" "-DCMAKE_CUDA_COMPILER=$toolchain/cuda/bin/nvcc"
    "-DCUTLASS_INCLUDE_DIR=$toolchain/cutlass/include")
}

has_vulkan_driver() {
  local folder
  [[ -n ${VK_DRIVER_FILES-}${VK_ADD_DRIVER_FILES-}${VK_ICD_FILENAMES-} ]] && return
  for folder in /etc /etc/xdg /usr/share /usr/local/share "${HOME-}/.local/share"; do
    compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null && return
  done
  return 1
}

# prepare_vulkan SCOPE adds to `options`, and likewise keeps what it has once set up.
prepare_vulkan() {
  if [[ $1 == programs && ! -e $root/build/bin/ffnbench-vulkan ]] && ! has_vulkan_driver; then
    options+=(-DFFNBENCH_VULKAN=OFF)
    return
  fi
  ensure_environment vulkan "$root/scripts/environments/vulkan.yml"
  options+=("-DFFNBENCH_VULKAN_PREFIX=$toolchain/vulkan")
  if [[ $1 != programs || -e $toolchain/lavapipe ]]; then
    ensure_environment lavapipe "$root/scripts/environments/lavapipe.yml"
    options+=("-DFFNBENCH_LAVAPIPE_PREFIX=$toolchain/lavapipe")
  fi
}

# Where `ffnbench plot` looks for its Python.
prepare_plots() { ensure_environment plots "$root/scripts/environments/plots.yml"; }

# run_cmake LOG ARGS… configures, and shows the log only on failure.
run_cmake() {
  "$toolchain/build/bin/cmake" -S "$root" "${@:2}" >"$1" 2>&1 ||
    { cat "$1" >&2; fail "CMake could not configure the build"; }
}

# run_ninja FOLDER ARGS…
run_ninja() { "$toolchain/build/bin/ninja" -C "$1" -j "$(compiler_jobs)" "${@:2}" >&2 || fail "the build failed"; }

configure() {
  local options=()
  prepare_cuda "$1"
  prepare_vulkan "$1"
  [[ $stamp -nt $toolchain/build/.created && $stamp -nt $root/CMakePresets.json && $(<"$stamp") == "${options[*]}" ]] &&
    return
  say "building; the first time takes a few minutes"
  run_cmake "$toolchain/configure.log" --preset scripts --fresh "${options[@]}"
  sed -n -e 's/FFNBENCH_[A-Z]* is off/this machine has no driver for it/' -e 's/^-- \(Backend\|Tests\)/ffnbench: \1/p' \
    "$toolchain/configure.log" >&2
  echo "${options[*]}" >"$stamp"
}

# Runs a command while no other script changes this checkout's environments or build.
exclusively() {
  require_supported_machine
  mkdir -p "$toolchain" || fail "cannot write in $root; clone to a folder that you can write to"
  (
    flock 9
    "$@"
  ) 9>"$toolchain/lock"
}

# build SCOPE [TARGET]. The scope is the `programs` that this machine can run; or every backend with the `tests`, for one
# CUDA architecture; or `all` of that, for every architecture.
# Shows progress on a terminal, and otherwise speaks only of errors.
build() {
  local quiet=(--quiet)
  prepare_libraries
  configure "$1"
  [[ -t 2 && ! -x $root/build/bin/ffnbench ]] && quiet=()
  run_ninja "$root/build" "${quiet[@]}" "${2-${1/tests/all}}"
}
