#!/bin/sh
# The fillgate command, with the settings of the Wine host.
set -eu
here=$(dirname "$(readlink -f "$0")")
# shellcheck source-path=SCRIPTDIR
. "$here/settings.sh"
exec node "$here/../../dist/cli/main.js" "$@"
