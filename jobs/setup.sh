# shellcheck shell=bash
# Finds or installs the dependencies, and builds. The quick start, the tests and CI source this file.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

APT_BUILD_PACKAGES=(ninja-build pkg-config openmpi-bin libopenmpi-dev libhdf5-dev libhwy-dev zlib1g-dev
  libbz2-dev liblzma-dev libarchive-dev libisal-dev libxxhash-dev libfmt-dev libcxxopts-dev libtomlplusplus-dev
  nlohmann-json3-dev libboost-dev libhts-dev)
CONDA_FOLDER=$PWD/.env
export CLANG_VERSION=22 # For the linters and the fuzzers.
CORES=$(env -u OMP_NUM_THREADS nproc)
JOBS=${CMAKE_BUILD_PARALLEL_LEVEL:-$((CORES < 16 ? CORES : 16))}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

# Installs those of the packages that are missing. Fails without apt, or without the right to use it.
apt_install() {
  have apt-get || return
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  if ((EUID != 0)); then
    have sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; } || return
    apt=(sudo "${apt[@]}")
  fi
  "${apt[@]}" update || say "some package lists could not be updated"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes Clang read the C++ library of the GCC in use.
gcc_library_option() { echo "--gcc-install-dir=$(dirname "$("${CXX:-c++}" -print-libgcc-file-name)")"; }

conda_program() { type -P micromamba || type -P mamba || type -P conda; }

activate_conda() {
  export CONDA_PREFIX=$CONDA_FOLDER CMAKE_PREFIX_PATH=$CONDA_FOLDER PATH=$CONDA_FOLDER/bin:$PATH
  local script
  set +eu # The compilers' activation scripts read unset variables.
  for script in "$CONDA_FOLDER"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    source "$script" >/dev/null
  done
  set -eu
}

conda_install() {
  local conda
  conda=$(conda_program) || return
  say "making a conda-forge environment in $CONDA_FOLDER"
  if ! CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create -q -p "$CONDA_FOLDER" -f environment.yml >&2; then
    rm -rf "$CONDA_FOLDER"
    return 1
  fi
}

# configure FOLDER [CMAKE OPTION]...
configure() {
  mkdir -p "$1"
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  have mpirun && cmake -S . -B "$@" >"$1/configure.log" 2>&1 && return
  # A failed search must not be remembered.
  rm -rf "$1/CMakeCache.txt" "$1/CMakeFiles"
  return 1
}

# set_up [CMAKE OPTION]...: builds build/, with what the machine has if that is enough.
set_up() {
  if [[ -d $CONDA_FOLDER/conda-meta ]]; then activate_conda; fi
  if ! configure build "$@" && ! { apt_install "${APT_BUILD_PACKAGES[@]}" && configure build "$@"; }; then
    if [[ ! -d $CONDA_FOLDER ]] && conda_install; then activate_conda; fi
    if ! configure build "$@"; then
      tail -n 20 build/configure.log >&2 2>/dev/null || true
      say "cannot set up: something is missing, and neither apt (as root or by sudo) nor conda could install it."
      say "Load GCC 16, CMake 4.4, Open MPI with mpirun, HDF5, and the libraries listed in"
      say "docs/install.md; or put micromamba, mamba or conda on the PATH. Then run this again."
      exit 1
    fi
  fi
  compile build
}

compile() {
  say "building $1/"
  cmake --build "$@" --parallel "$JOBS" >&2
}
