#!/bin/sh
# usage: install-wheels.sh PYTHON NAME==VERSION...
# Install exactly those wheels, from the mounted files.
set -eu
. /mnt/tools/uv.sh
uv pip install --python "$python" --break-system-packages --no-deps --no-index --find-links /mnt/inputs "$@"
finish
