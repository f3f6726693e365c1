# Sourced by the other scripts: installs what is missing, and builds into .venv if anything changed.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
build=$root/build

# Installs those of the Debian packages that are missing. Elsewhere, that is left to the user.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local missing=() as_root=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "glintkit: installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

# usage: need_glintkit [EXTRA]   where EXTRA is a group of optional dependencies
need_glintkit() {
  local stamp=$venv/built-${1:-plain} settings
  settings="$root ${GLINTKIT_CUDA:-AUTO} ${CUDAARCHS:-} $(command -v nvcc || true)"
  if [[ -f $stamp && $(cat "$stamp") == "$settings" && -z $(cd "$root" && find CMakeLists.txt pyproject.toml \
    model backend cpu cuda host python/bindings -newer "$stamp" -print -quit) ]]; then
    return
  fi
  need_packages g++ python3-dev python3-venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  # CMake remembers the compilers and GPUs that it first found.
  if [[ ! -f $venv/settings || $(cat "$venv/settings") != "$settings" ]]; then
    rm -rf "$build" "$venv"/built-*
    echo "$settings" >"$venv/settings"
  fi
  echo "glintkit: building into .venv, which takes a few minutes the first time"
  "$venv/bin/pip" install -q --disable-pip-version-check 'scikit-build-core>=0.11' 'pybind11>=3' cmeel-eigen cmake ninja
  PATH=$venv/bin:$PATH "$venv/bin/pip" install -q --disable-pip-version-check --no-build-isolation \
    --config-settings build-dir="$build" -e "$root${1:+[$1]}"
  "$venv/bin/glintkit" info
  echo "$settings" | tee "$stamp" >"$venv/built-plain"
}
