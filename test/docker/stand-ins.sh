#!/bin/sh
# Plays the program whose name it is called by. Each call is noted in $STAGE/calls, and $FAULT makes one go wrong.
program=$(basename "$0")
printf '%s\n' "$program $*" >>"$STAGE/calls"
drive=$WINEPREFIX/drive_c

place() { mkdir -p "$1" && cat "$drive/setup.exe" >"$1/$2"; }

case "$program $*" in
  'Xvfb '*)
    [ "$FAULT" != display ] || exit 1
    echo $$ >"$STAGE/display.pid"
    echo 99 >&3
    exec sleep 300
    ;;
  'xauth '*) cat >"$XAUTHORITY" ;;
  'curl '*)
    while [ "$1" != --output ]; do shift; done
    case "$FAULT $3" in
      'download '*mt5setup.exe) exit 22 ;;
      'checksum '*) echo tampered >"$2" ;;
      *) echo "$3" >"$2" ;;
    esac
    ;;
  'wine wineboot'*) mkdir -p "$drive" ;;
  'wine '*/quiet*) place "$drive/Python312" python.exe ;;
  'wine '*' -m pip '*) [ "$FAULT" != pip ] ;;
  'wine '*/auto*)
    ! grep -q broken "$1" || exit 1
    if [ "$FAULT" = ignores-path ]; then
      place "$drive/Program Files/Some Broker MT5" terminal64.exe
    else
      place "$drive/mt5-new" terminal64.exe
    fi
    [ "$FAULT" != hang ] || exec sleep 300
    exit 1
    ;;
esac
