# Sourced by the scripts that need Chromium, Blender, Mitsuba and Slang: installs what is missing.
# It needs Debian 12 on x86-64, and Python 3.11, for which Blender's module is built.
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
need_packages libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri glslang-tools chromium chromium-driver \
  libllvm19 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxt6 libopengl0
need_glintkit test
cd "$root"

# usage: need_folder NAME PIP_ARGUMENTS...   These are large, and so stay out of .venv.
need_folder() {
  local folder=$build/renderers/$1 wanted
  shift
  wanted="$* $(cksum <requirements.lock)"
  [[ -f $folder/installed && $(cat "$folder/installed") == "$wanted" ]] && return
  rm -rf "$folder"
  "$venv/bin/pip" install -q --disable-pip-version-check --no-compile --no-warn-conflicts \
    --target "$folder" "$@"
  echo "$wanted" >"$folder/installed"
}
need_folder tools -c requirements.lock selenium slangpy
need_folder blender bpy==4.5.18 numpy==1.26.4

export PYTHONPATH=$build/renderers/tools:$root/tests/python:$root/tests/renderers
export GLINTKIT_BPY=$build/renderers/blender
export DRJIT_LIBLLVM_PATH=/usr/lib/x86_64-linux-gnu/libLLVM-19.so
