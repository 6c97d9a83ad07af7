#!/bin/sh
# Runs a command beside a throwaway PostgreSQL server on 127.0.0.1, whose address is in POSTGRES_URL.
set -eu

programs=$(pg_config --bindir)
folder=$(mktemp -d)
port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => (console.log(String(s.address().port)), s.close()))")
password=$(node -p "crypto.randomUUID()")
echo "$password" >"$folder/password"

# The server refuses to run as root.
as_owner=
if [ "$(id -u)" = 0 ]; then
  chown -R postgres "$folder"
  as_owner='runuser -u postgres --'
fi
server() { (cd "$folder" && program=$1 && shift && $as_owner "$programs/$program" --pgdata=data "$@" >/dev/null); }

trap 'server pg_ctl --mode=immediate stop || true; rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM
server initdb --username=postgres --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync
server pg_ctl --log=log --wait --options="-h 127.0.0.1 -p $port -k '' -F" start

POSTGRES_URL="postgres://postgres:$password@127.0.0.1:$port/postgres" "$@"
