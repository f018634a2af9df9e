# shellcheck shell=sh
# Where Wine, Python and MT5 are. Read by entry.sh and fillgate.sh, so that a check sees what the host sees.
export DATA_DIR="${DATA_DIR:-$HOME/.fillgate}"
export DISPLAY=":${MT5_DISPLAY:-99}"
export XAUTHORITY="$DATA_DIR/xauthority"

export WINEPREFIX="$DATA_DIR/wine"
export WINEARCH=win64
# Otherwise Wine offers to download Mono and Gecko, in dialogs that nobody sees.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='

export MT5_WINE=wine
export MT5_PYTHON="$WINEPREFIX/drive_c/Python312/python.exe"
export MT5_TEMPLATE="$WINEPREFIX/drive_c/mt5"
export MT5_TEMPLATES_DIR="$WINEPREFIX/drive_c/mt5-brokers"
