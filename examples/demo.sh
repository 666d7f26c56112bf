#!/bin/sh
# Compiles hall.kmap through a daemon of its own, on a free port. The argument is the build folder.
set -eu
build=${1:-build}
data=$(mktemp -d)

"$build/bin/kilnd" --listen 127.0.0.1:0 --data "$data/data" >"$data/log" 2>&1 &
daemon=$!
trap 'kill $daemon 2>/dev/null && wait $daemon; rm -rf "$data"' EXIT
trap 'exit 130' INT TERM

until server=$(grep -o -m1 'http://127.0.0.1:[0-9]*' "$data/log" 2>/dev/null | head -1) && [ -n "$server" ]; do
    kill -0 $daemon 2>/dev/null || { cat "$data/log" >&2; exit 4; }
    sleep 0.05
done
echo "kilnd listens on $server"

# Each run has a new key, which the last run's files would not match.
rm -rf "$build/demo"
"$build/bin/kilnctl" build "$(dirname "$0")/hall.kmap" -o "$build/demo" --server "$server" \
    --token-file "$data/data/admin.token" --pubkey "$data/data/kilnd.pub"
cp "$data/data/kilnd.pub" "$build/demo/"
"$build/bin/kilnctl" verify "$build/demo" --pubkey "$build/demo/kilnd.pub"
"$build/bin/kiln" preview "$build/demo/hall.kbsp" -o "$build/demo/hall.png" >/dev/null

echo "The signed level and vault are in $build/demo; hall.png there shows the view from the spawn."
