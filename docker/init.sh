#!/bin/sh
# Writes the .env that compose.yaml needs, with new secrets.
set -eu

file=$(dirname "$0")/.env

case ${1:-} in
  '' | [.-]* | *[!A-Za-z0-9.-]*)
    echo "Usage: $0 DOMAIN, such as trade.example.com (no https://, no port), or localhost for a trial." >&2
    exit 2
    ;;
esac
if [ -e "$file" ]; then
  echo "$file exists and was left alone: new secrets would lock the gateway out of its database." >&2
  exit 1
fi

# Hex, so that it needs no escaping in a URL.
secret() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }

umask 077
cat >"$file" <<END
DOMAIN=$1
SECRET_KEY=$(secret)
MYSQL_PASSWORD=$(secret)
MYSQL_ROOT_PASSWORD=$(secret)
REDIS_PASSWORD=$(secret)
# Also runs MT5 on this machine, under Wine.
#COMPOSE_PROFILES=wine
END
echo "Wrote $file. Keep a copy: the broker passwords in the database cannot be read without its SECRET_KEY."
