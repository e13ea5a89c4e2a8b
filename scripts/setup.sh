# shellcheck shell=bash
# Sourced by the other scripts. Sets $root, and installs what a build needs.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

has() { command -v "$1" >/dev/null; }

die() {
    echo "error: $*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Takes COMMAND:PACKAGE pairs, and installs the packages whose commands are missing.
need() {
    local pair missing=()
    for pair in "$@"; do
        has "${pair%%:*}" || missing+=("${pair##*:}")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    if has apt-get; then
        as_root apt-get update -qq || true # One stale source need not stop the install.
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "${missing[@]}"
    elif has dnf; then
        as_root dnf install -q -y "${missing[@]}"
    elif has brew; then
        brew install "${missing[@]}"
    else
        die "install ${missing[*]}, then run this again"
    fi >&2
}

# Builds the five programs into $bin, and puts them first on the path.
build_release() {
    (cd "$root" && cargo build --release --locked --package covigil --bins)
    bin=$(cd "$root" && cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
    PATH=$bin:$PATH
}

has cargo || PATH=$HOME/.cargo/bin:$PATH
has cargo || die "covigil needs Rust 1.95 or later: see https://rustup.rs"
# GMP is built from source, once per user: its crate keeps the result in ~/.cache.
need cc:gcc make:make m4:m4 cmp:diffutils
[ -e /usr/include/stdio.h ] || ! has apt-get || need libc6-dev
