#!/bin/sh
# usage: install-conda.sh [--into PYTHON] FILE...
# Install the named conda packages, from the mounted files, into /opt/python or into that interpreter's environment.
set -eu
. /mnt/tools/native.sh
prefix=/opt/python
is_ours=true
if [ "$1" = --into ]; then
    prefix=$("$2" -B -c 'import sys; print(sys.prefix)')
    is_ours=false
    shift 2
fi
mkdir /tmp/conda
touch /tmp/conda/start
{
    echo @EXPLICIT
    for file in "$@"; do
        # micromamba knows a tar file only by this ending, but reads it with or without bzip2.
        case $file in *.tar) name=$file.bz2 ;; *) name=$file ;; esac
        ln -s "/mnt/inputs/$file" "/tmp/conda/$name"
        echo "file:///tmp/conda/$name"
    done
} > /tmp/conda/packages.txt
if [ -d "$prefix/conda-meta" ]; then action=install; else action=create; fi
# The history would get the time of the build.
history=$prefix/conda-meta/history
if [ -f "$history" ]; then cp "$history" /tmp/conda/history; else : > /tmp/conda/history; fi
export HOME=/tmp/conda MAMBA_ROOT_PREFIX=/tmp/conda/root
installer micromamba $action --yes --quiet --offline --no-rc \
    --no-pyc --safety-checks disabled --prefix "$prefix" --file /tmp/conda/packages.txt
cat /tmp/conda/history > "$history"
if $is_ours; then
    # Nothing in a training image reads these. conda's own linker is too old for the system's compiler.
    rm -rf $prefix/share/doc $prefix/share/man $prefix/share/info $prefix/man $prefix/ssl/man $prefix/ssl/share/doc \
        $prefix/compiler_compat/ld $prefix/lib/libpython*.a $prefix/lib/python3*/config-*/libpython*.a
    sh /mnt/tools/prefer-conda-cxx.sh
fi
make_reproducible "$prefix/bin/python" /tmp/conda/start
rm -r /tmp/conda
touch -d "@$SOURCE_DATE_EPOCH" /tmp
