#!/usr/bin/env bash
# Sets up the ROS 2 workspace that holds this folder: system packages, a venv for the PyPI libraries, and the build.
set -euo pipefail

usage() {
  cat <<'END'
usage: src/refer_nodes/install.sh [--torch BUILD] [--no-rviz] [--no-rosdep] [options of colcon build]

  --torch BUILD  cpu, a CUDA tag such as cu126, pypi, or the URL of a package index.
                 Without it, a torch that is there is kept; otherwise the hardware decides.
  --no-rviz      Leave RViz out, on a robot without a screen.
  --no-rosdep    The system packages are installed already.
END
}

say() { echo "install.sh: $*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }
is_jetson() { [[ -e /etc/nv_tegra_release ]]; }
venv_pip() { "$python" -m pip --disable-pip-version-check "$@"; }

# Of a package as the venv sees it, the system's and the user's included. Empty if there is none.
version_of() {
  "$python" -c 'import sys, importlib.metadata as m; print(m.version(sys.argv[1]))' "$1" 2>/dev/null || true
}

at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

source_setup() {
  set +eu  # ROS's scripts read unset variables
  # shellcheck disable=SC1090
  . "$1"
  set -eu
}

find_ros() {
  if [[ -z ${ROS_DISTRO:-} ]]; then
    local setups=(/opt/ros/*/setup.bash)
    [[ ${#setups[@]} == 1 && -f ${setups[0]} ]] || fail "source ROS 2 first, as in: . /opt/ros/jazzy/setup.bash"
    source_setup "${setups[0]}"
  fi
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || fail "this needs Python 3.10: ROS 2 Humble or later"
  python3 -c 'import rclpy' 2>/dev/null ||
    fail "$(command -v python3) cannot import rclpy: leave any venv or conda environment, and source ROS 2"
  has colcon || fail "colcon is missing: sudo apt install ros-dev-tools"
}

install_system_packages() {
  has rosdep || fail "rosdep is missing: sudo apt install ros-dev-tools"
  local sudo=(sudo)
  ((EUID)) || sudo=()
  if ! rosdep resolve python3-venv rclpy >/dev/null 2>&1; then  # it has never run here
    [[ -d ${ROSDEP_SOURCE_PATH:-/etc/ros/rosdep/sources.list.d} ]] || "${sudo[@]}" rosdep init ||
      fail "rosdep init failed; it needs the network and root"
    rosdep update --rosdistro "$ROS_DISTRO" || fail "rosdep update failed; it needs the network"
  fi
  rosdep install --from-paths "$here" --ignore-src --default-yes "${rosdep_options[@]}" ||
    fail "rosdep could not install the system packages: run 'sudo apt update' and try again, or pass --no-rosdep"
}

make_venv() {
  # One that was broken off, moved, or made for another Python is made again.
  local stamp
  stamp="$venv $(python3 -c 'import sys; print(sys.base_prefix, sys.version_info[:2])')"
  [[ -x $python && $(cat "$venv/made-for" 2>/dev/null) == "$stamp" ]] && return
  python3 -m venv --clear --system-site-packages "$venv" || fail "cannot make $venv: is python3-venv installed?"
  # Ubuntu 22.04's pip misreads some of today's wheels.
  venv_pip install --quiet --upgrade pip || fail "pip cannot reach its package index"
  echo "$stamp" >"$venv/made-for"
}

# PyPI's torch brings 5 GB of CUDA 13 libraries, which need driver 580 and compute capability 7.5.
torch_for_hardware() {
  local driver capability
  if is_jetson; then
    say "this Jetson has no torch, so it gets the CPU's. For its GPU, give --torch an index for its JetPack."
    echo cpu
  elif ! has nvidia-smi; then
    echo cpu
  else
    IFS=', ' read -r driver capability <<<"$(nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader)"
    if [[ ! $driver =~ ^[0-9] ]] || ! at_least "$driver" 525; then
      say "no NVIDIA driver of version 525 or later answers, so this gets the CPU's torch"
      echo cpu
    elif at_least "$driver" 580 && at_least "$capability" 7.5; then
      echo pypi
    else
      echo cu126
    fi
  fi
}

fetch_torch() {
  local build=$1 index=()
  shift
  case $build in
    pypi) ;;
    *://*) index=(--index-url "$build") ;;
    *) index=(--index-url "${TORCH_INDEXES:-https://download.pytorch.org/whl}/$build") ;;
  esac
  say "installing the $build build of torch"
  venv_pip install "${index[@]}" "$@" "torch>=$least_torch" torchvision
}

install_torch() {
  local present build
  present=$(version_of torch)
  if [[ -n $torch ]]; then
    [[ $(cat "$venv/torch-build" 2>/dev/null) != "$torch" ]] || return 0
    fetch_torch "$torch" --force-reinstall || fail "cannot install torch from '$torch'; see pip's message above"
    echo "$torch" >"$venv/torch-build"
  elif [[ -n $present ]] && at_least "$present" "$least_torch"; then
    say "keeping torch $present"
    [[ -z $(version_of torchvision) ]] || return 0
    # torchvision works only with the very build that it was compiled against.
    ! is_jetson || fail "install the torchvision that was built for this Jetson's torch $present"
    build=pypi
    [[ ! $present =~ \+(cpu|cu[0-9]+)$ ]] || build=${BASH_REMATCH[1]}
    fetch_torch "$build" "torch==$present" || fail "install the torchvision that was built for your torch $present"
  elif [[ -n $present ]] && is_jetson; then
    fail "this Jetson's torch $present is older than $least_torch: upgrade it, or pass --torch URL or --torch cpu"
  else
    build=$(torch_for_hardware)
    fetch_torch "$build" || { [[ $build != pypi ]] && say "falling back on PyPI's torch" && fetch_torch pypi; } ||
      fail "cannot install torch; see pip's message above"
  fi
}

install_libraries() {
  # Pinned, so that a conflict fails and does not replace them. pip removes nothing outside the venv.
  local wanted=("torch==$(version_of torch)" "torchvision==$(version_of torchvision)")
  # transformers imports scikit-learn wherever there is one, and Ubuntu 22.04's is too old for the venv's NumPy.
  [[ -z $(version_of scikit-learn) ]] || wanted+=("scikit-learn>=1.4")
  venv_pip install --no-warn-conflicts --requirement "$here/requirements/runtime.txt" "${wanted[@]}" ||
    fail "cannot install requirements/runtime.txt; see pip's message above"
}

# With the system's Python, as any later `colcon build` will. The executables find the venv by themselves.
build_package() {
  [[ $(cat install/.colcon_install_layout 2>/dev/null) != merged ]] || colcon_options+=(--merge-install)
  colcon build --packages-up-to refer_nodes "${colcon_options[@]}" || fail "colcon build failed; see its message above"
}

check_imports() {
  local output
  source_setup "$install_base/setup.bash"
  # Not from the workspace's folder, where a clone named refer_nodes would hide the built package.
  output=$(cd / && "$python" -c '
import torchvision
from transformers import PreTrainedModel
from refer_nodes.ros import captioner_node, grounder_node, mapper_node' 2>&1) ||
    fail "the nodes do not import in $venv: ${output##*$'\n'}"
}

read_options() {
  torch='' use_rosdep=true install_base=install rosdep_options=() colcon_options=()
  while (($#)); do
    case $1 in
      -h | --help) usage; exit ;;
      --torch=* | --install-base=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
      --torch)
        [[ ${2:-} =~ ^(cpu|cu[0-9]+|pypi|.+://.+)$ ]] || fail "--torch takes cpu, a tag such as cu126, pypi or a URL"
        torch=$2; shift ;;
      --no-rviz) rosdep_options+=(--skip-keys rviz2) ;;
      --no-rosdep) use_rosdep=false ;;
      --install-base) install_base=${2:-}; colcon_options+=("$1") ;;
      *) colcon_options+=("$1") ;;
    esac
    shift
  done
}

main() {
  read_options "$@"
  here=$(cd "$(dirname "$0")" && pwd)
  [[ $here == */src/* ]] || fail "$here is not in a workspace: clone it into one's src folder"
  workspace=${here%/src/*}
  cd "${workspace:-/}"
  find_ros
  venv=$here/.venv-$ROS_DISTRO  # CMakeLists.txt knows this name
  python=$venv/bin/python3
  least_torch=$(sed -n 's/^torch>=//p' "$here/requirements/runtime.txt")

  if $use_rosdep; then install_system_packages; fi
  make_venv
  install_torch
  install_libraries
  build_package
  check_imports
  say "done. In each new shell: . $(realpath "$install_base")/setup.bash"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then main "$@"; fi
