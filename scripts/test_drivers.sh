#!/usr/bin/env bash
# Compiles the Vulkan shaders with Mesa's drivers for AMD and NVIDIA GPUs. It needs no GPU: a preloaded library, Mesa's
# drm-shim, stands in for the kernel's driver. Arguments choose among the GPUs below by name.
#
#   FFNBENCH_DEBIAN_MIRROR   where Mesa comes from, if not from the mirror that this machine's apt uses
#   FFNBENCH_EXTRA_DRIVERS   more lines like those of `gpus`; a shim outside Mesa's packages is given by its full path
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# Name, the driver's manifest, the two arguments of vulkan_compile_all, the setting that picks the GPU, and the shim.
gpus="rdna2 radeon radv 0 AMDGPU_GPU_ID=navi21 libamdgpu_noop_drm_shim.so
rdna3 radeon radv 2 AMDGPU_GPU_ID=navi31 libamdgpu_noop_drm_shim.so
rdna4 radeon radv 1 AMDGPU_GPU_ID=gfx1201 libamdgpu_noop_drm_shim.so
ampere nouveau NVK 1 NOUVEAU_CHIPSET=172 libnouveau_noop_drm_shim.so
${FFNBENCH_EXTRA_DRIVERS-}"

release=trixie # Debian 13, whose backports have a Mesa with matrices on RDNA 4 and NVIDIA
packages=(mesa-vulkan-drivers mesa-drm-shim)
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
mesa=$toolchain/mesa
libraries=$mesa/usr/lib/x86_64-linux-gnu

# Prints nothing on another distribution.
configured_mirror() {
  local codename
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  grep -qx ID=debian /etc/os-release || return 0
  # shellcheck disable=SC2016 # apt expands this
  apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $codename" | sed -n 1p
}

# Unpacks the packages with all that they need, down to the C library, so that the machine's own may be older. apt gets
# lists and a cache of its own and runs none of the machine's hooks, but keeps its proxy settings.
ensure_mesa() {
  local stamp="$release ${packages[*]}" apt=$mesa/apt mirror package
  [[ -f $mesa/.created && $(<"$mesa/.created") == "$stamp" ]] && return
  mirror=${FFNBENCH_DEBIAN_MIRROR:-$(configured_mirror)}
  [[ -n $mirror && -r $keyring && -n $(command -v apt-get) ]] ||
    fail "Mesa's drivers come from Debian. Run this on Debian or in its container, or on a derivative such as Ubuntu" \
      "install debian-archive-keyring and set FFNBENCH_DEBIAN_MIRROR to the address of a Debian mirror"
  say "unpacking Mesa's drivers into ${mesa#"$root/"}; this happens once"
  rm -rf "$mesa"
  mkdir -p "$apt"/{lists/partial,archives/partial,empty}
  touch "$apt/status"
  printf "deb [signed-by=$keyring] %s %s main\n" "$mirror" "$release" "$mirror" "$release-backports" >"$apt/sources.list"
  cat >"$apt/settings" <<EOF
#clear APT::Update;
#clear DPkg;
#clear APT::Architectures;
APT { Default-Release "$release-backports"; Install-Recommends "false"; Sandbox::User "$(id -un)"; };
Dir { State "$apt"; State::status "$apt/status"; Cache "$apt"; Log "$apt"; };
Dir::Etc { sourcelist "$apt/sources.list"; sourceparts "$apt/empty"; preferences "$apt/status"; preferencesparts "$apt/empty"; };
Debug::NoLocking "true";
EOF
  { apt-get -qq -c "$apt/settings" --error-on=any update &&
    apt-get -qq -c "$apt/settings" --download-only install "${packages[@]}"; } >&2 ||
    fail "could not download Mesa's drivers; the reason is above"
  for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$mesa"; done
  rm -rf "$apt"
  echo "$stamp" >"$mesa/.created"
}

# compile_for MANIFEST DRIVER COPIES SETTING SHIM. No cache is used, so that the compiler runs every time.
compile_for() {
  local manifests=("$mesa/usr/share/vulkan/icd.d/$1"_icd*.json)
  env -u XDG_CACHE_HOME -u HOME MESA_SHADER_CACHE_DISABLE=true VK_LOADER_LAYERS_DISABLE='~all~' \
    VK_DRIVER_FILES="${manifests[0]}" "$4" \
    "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" --preload "$5" \
    "$root/build/tests/vulkan_compile_all" "$2" "$3"
}

for name in "$@"; do
  [[ $'\n'$gpus == *$'\n'"$name "* ]] || fail "there is no GPU called $name; see the top of this script"
done
exclusively build tests vulkan_compile_all
exclusively ensure_mesa

failed=()
while read -r name manifest driver copies setting shim; do
  [[ -n $name && ($# == 0 || " $* " == *" $name "*) ]] || continue
  say "compiling for $name"
  compile_for "$manifest" "$driver" "$copies" "$setting" "$shim" </dev/null || failed+=("$name")
done <<<"$gpus"
((${#failed[@]} == 0)) || fail "the shaders fail on ${failed[*]}"
