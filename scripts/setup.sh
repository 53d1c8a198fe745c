# shellcheck shell=bash
# Sourced by the other scripts: creates environments inside the checkout, and builds with them. It prints only to
# stderr, so that stdout stays the program's.

root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
toolchain=$root/.toolchain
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

create_environment() {
  local prefix=$1 file=$2
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$prefix" --file "$file"
  elif command -v mamba >/dev/null; then
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true mamba env create --quiet --prefix "$prefix" --file "$file"
  elif command -v conda >/dev/null; then
    CONDA_ALWAYS_YES=true conda env create --quiet --prefix "$prefix" --file "$file"
  else
    [[ -x $toolchain/micromamba ]] || download_micromamba
    "$toolchain/micromamba" create --yes --quiet --root-prefix "$toolchain/packages" --prefix "$prefix" --file "$file"
  fi
}

# ensure_environment NAME FILE. An environment has its own path built in, so a moved checkout needs a new one.
ensure_environment() {
  local prefix=$toolchain/$1 file=$2 stamp specs text
  stamp="$prefix"$'\n'"$(<"$file")"
  [[ -f $prefix/.created && $(<"$prefix/.created") == "$stamp" ]] && return
  say "installing ${file#"$root/"} into ${prefix#"$root/"}; this happens once"
  rm -rf "$prefix"
  create_environment "$prefix" "$file" >&2 || fail "could not install the packages in $file; the reason is above"
  for specs in "$prefix"/lib/gcc/*/*/*specs "$prefix"/bin/*.cfg; do # compilers' settings hold the prefix, unescaped
    [[ -f $specs && $prefix == *" "* ]] || continue
    text=$(<"$specs")
    printf '%s\n\n' "${text//"$prefix"/"${prefix// /\\ }"}" >"$specs"
  done
  printf '%s\n' "$stamp" >"$prefix/.created"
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

# Prints the machine's own nvcc, if it has cuBLAS beside it and takes our compiler, as 12.8 and later do.
installed_nvcc() {
  local nvcc
  for nvcc in "${CUDACXX-}" "$(command -v nvcc)" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
    [[ -x $nvcc && -e $(dirname "$(readlink -f "$nvcc")")/../include/cublasLt.h ]] || continue
    [[ $("$nvcc" --version) =~ release\ ([0-9]+)\.([0-9]+) ]] || continue
    ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 1208)) && echo "$nvcc" && return
  done
  return 1
}

# prepare_cuda SCOPE adds to `options`. Once the backend has been built it stays, so that run.sh does not leave a
# stale worker behind after test.sh.
prepare_cuda() {
  local nvcc
  nvcc=$(installed_nvcc) || true
  if ! has_nvidia_driver && [[ -z $nvcc || ($1 != all && ! -e $root/build/bin/ffnbench-cuda) ]]; then
    options+=(-DFFNBENCH_CUDA=OFF)
    return
  fi
  if [[ -z $nvcc ]]; then
    ensure_environment cuda "$root/scripts/environments/cuda.yml"
    nvcc=$toolchain/cuda/bin/nvcc
  fi
  ensure_environment cutlass "$root/scripts/environments/cutlass.yml"
  options+=("-DCMAKE_CUDA_COMPILER=$nvcc" "-DCUTLASS_INCLUDE_DIR=$toolchain/cutlass/include")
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
  if [[ $1 != all && ! -e $root/build/bin/ffnbench-vulkan ]] && ! has_vulkan_driver; then
    options+=(-DFFNBENCH_VULKAN=OFF)
    return
  fi
  ensure_environment vulkan "$root/scripts/environments/vulkan.yml"
  options+=("-DFFNBENCH_VULKAN_PREFIX=$toolchain/vulkan")
  if [[ $1 == all || -e $toolchain/lavapipe ]]; then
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
  local stamp=$root/build/CMakeFiles/configured-by-scripts options=()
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

# build SCOPE [TARGET]. The scope is `programs` that this machine can run, or `all` that compiles here, with the tests.
# Shows progress on a terminal, and otherwise speaks only of errors.
build() {
  local quiet=(--quiet)
  ensure_environment build "$root/environment.yml"
  configure "$1"
  [[ -t 2 && ! -x $root/build/bin/ffnbench ]] && quiet=()
  run_ninja "$root/build" "${quiet[@]}" "${2-$1}"
}
