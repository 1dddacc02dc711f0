#!/bin/sh
# usage: install-source.sh PYTHON isolated|shared ARCHIVE|/FOLDER SUBDIR [BUILD_TOOL==VERSION...]
# Build one distribution and install it. Every path is fixed, since compilers write them into what they make.
# With ENVBUILD_EDITABLE set, its modules are imported from FOLDER.
set -eu
. /mnt/tools/uv.sh
isolation=$1 archive=$2 subdir=$3
shift 3
mkdir $work/source
case $archive in
    /*) cp -R "$archive/." $work/source ;;
    *.zip) "$python" -m zipfile -e "/mnt/inputs/$archive" $work/source ;;
    *) "$python" -m tarfile -e "/mnt/inputs/$archive" $work/source ;;
esac
case $archive in
    /* | *.git.tar) cd $work/source ;;
    *) cd $work/source/*/ ;;
esac
cd "./$subdir"
(
    from_inputs="--no-deps --no-index --find-links /mnt/inputs"
    if [ "$isolation" = isolated ]; then
        uv venv --python "$python" $work/tools
        python=$work/tools/bin/python
        unset PYTHONPATH
        [ $# = 0 ] || uv pip install --python $python $from_inputs "$@"
    else
        uv pip install --python "$python" --target $work/tools $from_inputs "$@"
        export PYTHONPATH="$work/tools${PYTHONPATH:+:$PYTHONPATH}"
    fi
    export PATH="$work/tools/bin:$PATH" PYTHONHASHSEED=0 MAKEFLAGS="${MAKEFLAGS:--j$(nproc)}"
    "$python" /mnt/tools/build_wheel.py $work/wheel
)
cd /
[ -z "${ENVBUILD_EDITABLE:-}" ] || "$python" /mnt/tools/editable_wheel.py $work/wheel/*.whl "$archive/$subdir"
uv pip install --python "$python" --break-system-packages --no-deps --no-index $work/wheel/*.whl
finish
