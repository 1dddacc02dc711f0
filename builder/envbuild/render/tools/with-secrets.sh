#!/bin/sh
# usage: with-secrets.sh PYTHON "NAME..." "SEARCHED..." COMMAND
# Run a command with the mounted secrets as variables. If it leaves a searched one behind, fail: then no layer is kept.
set -eu
python=$1
shift
"$python" -IB /mnt/tools/find_secrets.py check $2
work=/dev/shm/envbuild-secrets
mkdir $work
: > $work/start
sleep 1  # a file system may keep times in whole seconds
(
    for name in $1; do
        export "$name=$(cat "/run/secrets/$name")"
    done
    exec /bin/sh -ec "$3"
)
"$python" -IB /mnt/tools/find_secrets.py search $work/start $2
rm -r $work
