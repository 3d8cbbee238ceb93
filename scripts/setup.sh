#!/bin/sh
# Installs what Casebook needs and this machine lacks. With --tests, also what the tests and linters need.
set -eu

missing=""
apt_packages=""
brew_packages=""

has() {
    for program in "$@"; do
        command -v "$program" >/dev/null 2>&1 && return
    done
    return 1
}

# need WHAT APT_PACKAGES BREW_PACKAGES
need() {
    missing="${missing:+$missing, }$1"
    apt_packages="$apt_packages $2"
    brew_packages="$brew_packages $3"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        echo "Installing needs root, and there is no sudo. Ask an admin to run: apt-get install$apt_packages" >&2
        exit 1
    fi
}

if ! has cargo; then
    echo "Rust is not installed. Install Rust 1.95 or later with rustup, and run this again." >&2
    exit 1
fi

has cc || need "a C compiler" build-essential ""
pkg-config --exists openssl 2>/dev/null || need "OpenSSL's headers" "pkg-config libssl-dev" "pkgconf openssl@3"
has git || need git git git

# The headless shell runs cases two to three times faster than a full Chromium, so it is wanted beside one.
if [ -z "${CASEBOOK_BROWSER:-}" ] && ! has chromium-headless-shell chrome-headless-shell \
    /Applications/Chromium.app/Contents/MacOS/Chromium "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; then
    need "Chromium's headless shell" "chromium-headless-shell chromium-sandbox fonts-liberation" google-chrome
fi

if [ -z "${DATABASE_URL:-}" ] || [ "${1:-}" = --tests ]; then
    has initdb /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb /opt/homebrew/opt/postgresql*/bin/initdb \
        /usr/local/opt/postgresql*/bin/initdb || need Postgres postgresql postgresql@17
fi

if [ "${1:-}" = --tests ]; then
    has npm || need Node.js "nodejs npm" node
    has ps || need ps procps ""
    has openssl || need OpenSSL openssl openssl@3
    if has apt-get; then
        /usr/bin/python3 -c 'import aiosmtpd' 2>/dev/null || need "an SMTP server" python3-aiosmtpd ""
        /usr/bin/python3 -c 'import pyftpdlib' 2>/dev/null || need "an FTP server" python3-pyftpdlib ""
    else
        python3 -c 'import aiosmtpd' 2>/dev/null || python3 -m pip install --user aiosmtpd
        python3 -c 'import pyftpdlib' 2>/dev/null || python3 -m pip install --user pyftpdlib
    fi
    has curl || need curl curl curl
    python3 -m pip --version >/dev/null 2>&1 || need pip python3-pip python
    has shellcheck || need ShellCheck shellcheck shellcheck
    [ "$(uname)" != Linux ] || has systemd-analyze || need systemd-analyze systemd ""
    has mariadbd /usr/sbin/mariadbd || need MariaDB mariadb-server mariadb
    has ssh || need "an SSH client" openssh-client openssh
    has sshd /usr/sbin/sshd || need "an SSH server" openssh-server openssh
    if [ "$(uname)" = Linux ]; then
        has chromium chromium-browser google-chrome || need "a Chromium with a window" chromium ""
        has Xvfb || need Xvfb xvfb ""
        has xdotool || need xdotool xdotool ""
    fi
    has nginx /usr/sbin/nginx || need nginx nginx-light nginx
    if ! cargo clippy --version >/dev/null 2>&1 || ! cargo fmt --version >/dev/null 2>&1; then
        echo "Installing clippy and rustfmt with rustup."
        rustup component add clippy rustfmt
    fi
fi

[ -n "$missing" ] || exit 0

# The lists of packages are meant to be split into words.
# shellcheck disable=SC2086
if has apt-get; then
    echo "Missing: $missing. Installing with apt:$apt_packages"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $apt_packages
elif has brew; then
    echo "Missing: $missing. Installing with Homebrew:$brew_packages"
    brew install $brew_packages
else
    echo "Missing: $missing. There is neither apt nor Homebrew here, so install them yourself, and run this again." >&2
    exit 1
fi
