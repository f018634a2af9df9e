#!/bin/sh
# Runs a terminal host under Wine: starts a display, installs whatever is missing, then runs `fillgate host`.
# It is the Wine image's command, and works as well from a built clone.
# shellcheck source-path=SCRIPTDIR
set -eu
here=$(dirname "$(readlink -f "$0")")
. "$here/settings.sh"
. "$here/install.sh"

DISPLAY_WAIT_TENTHS=300
child=
display=

say() { echo "$*" >&2; }
fail() {
  say "$* The next start goes on from here."
  exit 1
}

# In the background, because a shell handles no signal while it waits for a command in the foreground.
within() {
  timeout --kill-after 10 "$@" &
  child=$!
  result=0
  wait "$child" || result=$?
  child=
  [ "$result" -ne 124 ] || say "Gave up after $1 s."
  return "$result"
}

# Ends the programs of this prefix and no other, and lets Wine write its registry.
end_wine() {
  timeout 15 wineserver -k || true
  timeout 5 wineserver -w || true
}

# In this order, so that a send in flight keeps its terminal, and the terminal its display.
stop() {
  trap '' INT TERM HUP
  if [ -n "$child" ]; then
    kill "$child" 2>/dev/null || true
    wait "$child" || true
  fi
  end_wine
  if [ -n "$display" ]; then
    kill "$display" 2>/dev/null || true
    wait "$display" || true
  fi
}

is_running() { kill -0 "$1" 2>/dev/null; }

start_display() {
  # Without a cookie, any user of the machine could click in a logged-in terminal.
  : >"$XAUTHORITY"
  echo "add $DISPLAY . $(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')" | xauth -i -q source -

  # Xvfb writes to -displayfd once it takes clients, and then keeps no lock file that a crash could leave behind.
  ready=$DATA_DIR/display
  : >"$ready"
  Xvfb "$DISPLAY" -screen 0 1280x800x24 -nolisten tcp -noreset -auth "$XAUTHORITY" -displayfd 3 3>"$ready" &
  display=$!
  tenths=0
  until [ -s "$ready" ]; do
    tenths=$((tenths + 1))
    if ! is_running "$display" || [ "$tenths" -gt "$DISPLAY_WAIT_TENTHS" ]; then
      fail "Xvfb did not start on $DISPLAY. If that display is taken, set MT5_DISPLAY to another number."
    fi
    sleep 0.1
  done
}

run_host() {
  say 'Starting the host.'
  "$here/fillgate.sh" host &
  child=$!
  while is_running "$child"; do
    is_running "$display" || fail 'Xvfb ended, and no terminal runs without it.'
    sleep 0.5
  done
  wait "$child"
}

umask 077
mkdir -p "$DATA_DIR"
# Before the traps: a second start must not end the first one's terminals on its way out.
exec 9>"$DATA_DIR/wine.lock"
flock --nonblock 9 || {
  say "Another Wine host is using $DATA_DIR."
  exit 1
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

# The lock stays with this shell. A program that inherited it and outlived a crash would block every later start.
{
  start_display
  make_prefix
  disable_crash_dialog
  install_python
  install_packages "$here/../../dist/host/mt5/sidecar/requirements.txt"
  install_mt5
  install_brokers
  run_host
} 9>&-
