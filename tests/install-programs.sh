#!/bin/sh
# Installs the programs that the tests need and this machine lacks.
# With "engines", it installs those of `make test-engines` instead.
set -eu
cd "$(dirname "$0")/.."
python=.venv/bin/python
PATH="$PWD/.venv/bin:$PATH"
missing=""

has() { command -v "$1" >/dev/null; }
need() { missing="$missing $*"; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

playwrights_chromium() {
  "$python" -c '
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    playwright.chromium.launch().close()' 2>/dev/null
}

chromium() {
  found=$("$python" -c 'from steadychat.testing import find_chromium; print(find_chromium() or "")')
  if [ -n "$found" ] || playwrights_chromium; then return; fi
  echo "Downloading Playwright's Chromium"
  if ! "$python" -m playwright install chromium >/dev/null 2>&1; then
    echo "That could not be downloaded."
    need chromium
  elif ! playwrights_chromium; then
    "$python" -m playwright install-deps chromium # It uses sudo only when it is not root.
  fi
}

postgresql() {
  has pg_ctl || ls /usr/lib/postgresql/*/bin/pg_ctl >/dev/null 2>&1 || need postgresql
}

fonts() {
  [ "$(uname)" = Linux ] || return 0 # Other systems come with theirs.
  font() { [ -n "$(fc-list "$1" 2>/dev/null)" ]; }
  font :lang=en || need fontconfig fonts-dejavu-core
  font :lang=zh || need fonts-noto-cjk
  font :color=true || need fonts-noto-color-emoji
}

engines() {
  has firefox-esr || has firefox || need firefox-esr
  has WebKitWebDriver || need webkit2gtk-driver
  has xvfb-run || need xvfb
  has xauth || need xauth
  has geckodriver && return
  has micromamba || fail "The Firefox tests need geckodriver on PATH." \
    "Install it, or install micromamba, and it will be fetched from conda-forge."
  micromamba create --yes --quiet --prefix "$PWD/.venv/geckodriver" --channel conda-forge geckodriver
  ln -sf ../geckodriver/bin/geckodriver .venv/bin/
}

fonts
if [ "${1:-}" = engines ]; then
  engines
else
  chromium
  postgresql
  has nginx || [ -x /usr/sbin/nginx ] || need nginx-light
  has pgbouncer || [ -x /usr/sbin/pgbouncer ] || need pgbouncer
  has curl || need curl
fi
[ -n "$missing" ] || exit 0

has apt-get || fail "The tests need these programs, given by their Debian names:$missing" \
  "Install them with your package manager, so that they are on PATH (for PostgreSQL: pg_ctl)." \
  "STEADYCHAT_CHROMIUM may name any Chromium or Chrome."
[ "$(id -u)" = 0 ] || has sudo || fail "As root, run: apt-get install$missing"
echo "Installing$missing"
as_root apt-get update -qq
# shellcheck disable=SC2086 # It is a list of words.
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
