# shellcheck shell=bash
# What the scripts share. Everything here writes to stderr, so that stdout is the program's alone.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
tools=$root/.cache/tools
PATH=$PATH:$tools/bin

die() {
  echo "$*" >&2
  exit 2
}

# packages_of GROUP: prints that group of packages.txt, one to a line.
packages_of() {
  awk -v group="$1" '$1 == group { for (i = 2; i <= NF; i++) print $i }' \
    "$root/scripts/packages.txt"
}

# install_packages GROUP: installs what is missing of that group of packages.txt.
install_packages() {
  local package wanted missing=() as_root=()
  mapfile -t wanted < <(packages_of "$1")
  if ! command -v apt-get >/dev/null; then
    echo "Not Debian or Ubuntu, so assuming that you have the equivalents of: ${wanted[*]}" >&2
    return
  fi
  local installed
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "${wanted[@]}" \
    2>/dev/null || true)
  for package in "${wanted[@]}"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "Please install these packages as root: ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing missing packages${as_root:+ with sudo}: ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# install_tools PROGRAM...: installs those not on the PATH from conda-forge, inside the checkout.
install_tools() {
  local program missing=() verb=create
  for program in "$@"; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  ((${#missing[@]})) || return 0

  command -v micromamba >/dev/null ||
    die "Please put these on the PATH, or micromamba so that they can be fetched: ${missing[*]}"
  echo "Installing from conda-forge into $tools: ${missing[*]}" >&2
  [[ -d $tools/conda-meta ]] && verb=install
  micromamba "$verb" --yes --quiet --prefix "$tools" --channel conda-forge "${missing[@]}" >&2
}

# conda_environment NAME PACKAGE...: makes .cache/NAME from conda-forge, unless it has just those.
conda_environment() {
  local folder=$root/.cache/$1
  [[ $(cat "$folder/wanted" 2>/dev/null) == "${*:2}" ]] && return
  command -v micromamba >/dev/null || die "Please put micromamba on the PATH, to fetch: ${*:2}"
  echo "Installing from conda-forge into $folder: ${*:2}" >&2
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "${@:2}" >&2
  echo "${*:2}" >"$folder/wanted"
}

# build_folder PRESET: prints where CMakePresets.json builds that preset.
build_folder() {
  if [[ $1 == release ]]; then echo "$root/build"; else echo "$root/build-$1"; fi
}

# build PRESET TARGET: says nothing if the target is up to date.
build() {
  local folder
  folder=$(build_folder "$1")
  if [[ ! -f $folder/build.ninja ]]; then
    echo "Building manyrun in $folder. The first time takes some minutes." >&2
    cmake -S "$root" --preset "$1" --log-level=WARNING >/dev/null
  fi
  ninja -C "$folder" -j "$(nproc)" "$2" 2>&1 | quieten >&2
}

# Passes on warnings and errors. Progress shows only on a terminal, as one line that is then erased.
quieten() {
  local line erase=
  [[ -t 1 ]] && erase=$'\r\e[K'
  while IFS= read -r line; do
    case $line in
      "ninja: Entering "* | "ninja: no work "* | "-- "*) ;;
      \[[0-9]*/*\]\ *) [[ -z $erase ]] || printf '%sBuilding %s' "$erase" "${line%% *}" ;;
      *) printf '%s%s\n' "$erase" "$line" ;;
    esac
  done
  printf '%s' "$erase"
}
