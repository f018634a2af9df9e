# shellcheck shell=sh
# Fills the Wine prefix. Read by entry.sh, which supplies say, fail, within and end_wine.
# A step leaves a mark once its result is checked, so the next start does only what is missing or has changed.

PYTHON_URL=https://www.python.org/ftp/python/3.12.10/python-3.12.10-amd64.exe
PYTHON_SHA256=67b5635e80ea51072b87941312d00ec8927c4db9ba18938f7ad2d27b328b95fb
MT5_URL=${MT5_INSTALLER_URL:-https://download.mql5.com/cdn/web/metaquotes.software.corp/mt5/mt5setup.exe}
LIMIT_S=${MT5_INSTALL_TIMEOUT_S:-900}

drive=$WINEPREFIX/drive_c
marks=$WINEPREFIX/installed
setup=$drive/setup.exe

is_done() { [ -f "$marks/$1" ] && [ "$(cat "$marks/$1")" = "$2" ]; }
mark() { mkdir -p "$marks" && echo "$2" >"$marks/$1"; }
digest() { sha256sum <"$1" | cut -d ' ' -f 1; }

download() {
  within "$LIMIT_S" curl --fail --silent --show-error --location --proto '=https' --connect-timeout 30 --retry 3 \
    --output "$setup" "$1" || fail "$1 could not be downloaded."
}

make_prefix() {
  is_done prefix win10 && return
  say 'Making the Wine prefix.'
  within "$LIMIT_S" wine wineboot --init || fail 'Wine could not make its prefix.'
  within "$LIMIT_S" wine winecfg -v win10 || fail 'Wine could not be set to Windows 10.'
  end_wine
  mark prefix win10
}

# The dialog would keep a crashed terminal alive, waiting for a click, and the host would not launch another.
disable_crash_dialog() {
  is_done crash-dialog off && return
  within "$LIMIT_S" wine reg add 'HKCU\Software\Wine\WineDbg' /v ShowCrashDialog /t REG_DWORD /d 0 /f ||
    fail "Wine's crash dialog could not be turned off."
  end_wine
  mark crash-dialog off
}

install_python() {
  is_done python "$PYTHON_SHA256" && return
  say 'Installing Python.'
  download "$PYTHON_URL"
  [ "$(digest "$setup")" = "$PYTHON_SHA256" ] || fail "$PYTHON_URL does not have the expected checksum."
  within "$LIMIT_S" wine "$setup" /quiet InstallAllUsers=1 'TargetDir=C:\Python312' \
    Include_launcher=0 Include_doc=0 Include_tcltk=0 Include_test=0 Shortcuts=0 || fail "Python's installer failed."
  [ -f "$MT5_PYTHON" ] || fail "Python's installer left no python.exe."
  end_wine
  rm -f "$setup" "$marks/packages"
  mark python "$PYTHON_SHA256"
}

install_packages() {
  wanted=$(digest "$1")
  is_done packages "$wanted" && return
  say 'Installing the MetaTrader5 package.'
  cp "$1" "$drive/requirements.txt"
  within "$LIMIT_S" wine "$MT5_PYTHON" -m pip install --no-input --no-cache-dir --disable-pip-version-check \
    --no-warn-script-location --only-binary :all: -r 'C:\requirements.txt' || fail 'pip could not install the package.'
  within "$LIMIT_S" wine "$MT5_PYTHON" -c 'import MetaTrader5' || fail 'Python cannot import MetaTrader5.'
  mark packages "$wanted"
}

# Runs setup.exe and moves the result to $1, so that a template is either whole or absent.
run_mt5_setup() {
  rm -rf "$drive/mt5-new"
  for left in "$drive/Program Files"/*/terminal64.exe; do
    [ ! -f "$left" ] || rm -rf "${left%/*}"
  done

  status=0
  within "$LIMIT_S" wine "$setup" /auto '/path:C:\mt5-new' || status=$?
  # The installer starts the terminal that it has installed.
  end_wine
  rm -f "$setup"
  # Its own exit code says nothing about success. These are a time-out and a kill.
  [ "$status" -ne 124 ] && [ "$status" -ne 137 ] || return 1

  # An installer that ignores /path uses its broker's name under Program Files.
  for found in "$drive/mt5-new/terminal64.exe" "$drive/Program Files"/*/terminal64.exe; do
    [ -f "$found" ] || continue
    rm -rf "$1" && mv "${found%/*}" "$1"
    return
  done
  return 1
}

install_mt5() {
  is_done mt5 "$MT5_URL" && [ -f "$MT5_TEMPLATE/terminal64.exe" ] && return
  say 'Installing MetaTrader 5.'
  download "$MT5_URL"
  run_mt5_setup "$MT5_TEMPLATE" || fail 'The installer of MetaTrader 5 did not finish.'
  mark mt5 "$MT5_URL"
}

# NAME.exe becomes the template NAME. One that fails must not keep the other brokers' accounts down.
install_brokers() {
  mkdir -p "$MT5_TEMPLATES_DIR"
  for installer in "${MT5_INSTALLERS:-$DATA_DIR/installers}"/*.exe; do
    [ -f "$installer" ] || continue
    name=$(basename "$installer" .exe)
    wanted=$(digest "$installer")
    is_done "broker-$name" "$wanted" && [ -f "$MT5_TEMPLATES_DIR/$name/terminal64.exe" ] && continue
    say "Installing the template $name."
    if cp "$installer" "$setup" && run_mt5_setup "$MT5_TEMPLATES_DIR/$name"; then
      mark "broker-$name" "$wanted"
    else
      say "$installer could not be installed. The next start tries it again."
    fi
  done
}
