# shellcheck shell=bash
# Sourced by the other tools, from the root of the source tree.

build=${CLEANMIC_BUILD:-build}
export cache=${XDG_CACHE_HOME:-$HOME/.cache}/cleanmic

# packages_for JOB...: prints the packages that tools/packages.txt lists under these jobs.
packages_for() {
    awk -v jobs=" $* " '
        /^\[/ { wanted = index(jobs, " " substr($1, 2, length($1) - 2) " ") }
        wanted && /^[a-z0-9]/ { print $1 }' tools/packages.txt
}

need_packages() {
    local wanted
    mapfile -t wanted < <(packages_for "$@")
    install_missing "${wanted[@]}"
}

# install_missing PACKAGE...: installs them on Debian and Ubuntu, and names them elsewhere.
install_missing() {
    local missing as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    mapfile -t missing < <(printf '%s\n' "$@" | grep -vxFf <(installed_packages))
    ((${#missing[@]})) || return 0

    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq
        -o DPkg::Lock::Timeout=600 -o Acquire::Retries=3 -o Dpkg::Use-Pty=0)
    # One broken third-party source fails the update, but need not fail the installation.
    "${apt[@]}" update || true
    local log
    if ! log=$("${apt[@]}" install --no-remove --no-install-recommends "${missing[@]}" 2>&1); then
        echo "$log" >&2
        return 1
    fi
}

installed_packages() {
    dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Architecture}\n' |
        awk '$1 == "installed" { print $2; print $2 ":" $3 }'
}

# configure_project [CMAKE_OPTION...]: a build folder keeps the options that it was given before.
configure_project() {
    local generator=(-G Ninja)
    [[ ! -f $build/CMakeCache.txt ]] || generator=()
    cmake -S . -B "$build" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
}

build_project() {
    configure_project "$@"
    cmake --build "$build"
}

# run_unit_tests [CTEST_OPTION...]
run_unit_tests() {
    ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
}
