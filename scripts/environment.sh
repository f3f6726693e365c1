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

is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

# Prints the name of a Python that glintkit runs on, or says that there is none and fails.
find_python() {
  local python candidates=(python3 python3.{14..11})
  [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
  for python in "${candidates[@]}"; do
    is_new_enough "$python" && echo "$python" && return
  done
  echo "glintkit needs Python 3.11 or later, but ${PYTHON:-python3} is $("${PYTHON:-python3}" --version 2>&1)." \
    "Install one (on Ubuntu 22.04: sudo apt-get install python3.11), or set PYTHON to its path." >&2
  return 1
}

need_venv() {
  [[ -x $venv/bin/pip ]] && is_new_enough "$venv/bin/python" && return
  command -v "${PYTHON:-python3}" >/dev/null || need_packages python3
  local python path
  python=$(find_python)
  path=$("$python" -c 'import os, sys; print(os.path.realpath(sys.executable))')
  # Debian packages a Python's headers and venv apart from it.
  [[ $path != /usr/bin/* ]] || need_packages "${path##*/}"-{dev,venv}
  rm -rf "$venv" "$build"
  "$python" -m venv "$venv"
}

# Every package comes in the version that requirements.lock gives.
install() {
  PATH=$venv/bin:$PATH "$venv/bin/pip" install -q --disable-pip-version-check -c "$root/requirements.lock" "$@"
}

# usage: need_glintkit [EXTRA]   where EXTRA is a group of optional dependencies
need_glintkit() {
  local stamp=$venv/built-${1:-plain} settings
  settings="$root ${GLINTKIT_CUDA:-AUTO} ${CUDAARCHS:-} $(command -v nvcc || true)"
  if [[ -f $stamp && $(cat "$stamp") == "$settings" && -z $(cd "$root" && find CMakeLists.txt pyproject.toml \
    requirements.lock cmake include lobes model backend cpu cuda host python/bindings -newer "$stamp" -print -quit) ]]; then
    return
  fi
  need_venv
  need_packages g++
  # CMake remembers the compilers and GPUs that it first found.
  if [[ ! -f $venv/settings || $(cat "$venv/settings") != "$settings" ]]; then
    rm -rf "$build" "$venv"/built-*
    echo "$settings" >"$venv/settings"
  fi
  echo "glintkit: building into .venv, which takes a few minutes the first time"
  install scikit-build-core pybind11 cmeel-eigen cmake ninja
  install --no-build-isolation --config-settings build-dir="$build" -e "$root${1:+[$1]}"
  "$venv/bin/glintkit" info
  echo "$settings" | tee "$stamp" >"$venv/built-plain"
}
