# Shared by the scripts that install Python packages. It takes their first argument, the interpreter.
python=$(command -v "$1")
shift
. /mnt/tools/native.sh
work=/tmp/envbuild-build
mkdir $work
touch $work/start
export HOME=$work PYTHONDONTWRITEBYTECODE=1 UV_NO_INSTALLER_METADATA=1

uv() {
    installer uv --quiet --no-config --offline --cache-dir $work/cache "$@"
}

finish() {
    make_reproducible "$python" $work/start
    rm -rf $work /tmp/uv-*.lock
    touch -d "@$SOURCE_DATE_EPOCH" /tmp
}
