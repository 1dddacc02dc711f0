#!/bin/sh
# usage: prepare.sh PYTHON ARCHIVE SUBDIR ARGUMENT...
# Unpack a source package, install its build requirements apart from all else, and run metadata_hook.py on it.
set -eu
work=/tmp/envbuild-metadata
python=$(command -v "$1") archive=$work/input/$2 subdir=$3
shift 3
export HOME=$work USER=root LC_ALL=C.UTF-8
unset PYTHONPATH
mkdir $work/source
case $archive in
    *.zip) "$python" -m zipfile -e "$archive" $work/source ;;
    *) "$python" -m tarfile -e "$archive" $work/source ;;
esac
case $archive in
    *.git.tar | */folder.tar) cd $work/source ;;
    *) cd $work/source/*/ ;;
esac
cd "./$subdir"
uv="$work/uv --quiet --no-config --offline --cache-dir $work/cache"
$uv venv --no-project --python "$python" $work/tools
[ ! -d $work/wheels ] || $uv pip install --python $work/tools/bin/python --no-deps --no-index $work/wheels/*.whl
PATH=$work/tools/bin:$PATH exec python $work/metadata_hook.py "$@"
