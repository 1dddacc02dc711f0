# Runs the installers. On an x86 machine that emulates this image, amd64 builds of the same versions are faster.

has_native() {
    # `uname` would name the emulated processor.
    [ -x /mnt/native/python ] && grep -qs '^cpu:type:x86' /sys/devices/system/cpu/modalias
}

# usage: installer NAME ARGUMENT...
installer() {
    name=$1
    shift
    if has_native; then
        LD_LIBRARY_PATH="/mnt/native${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "/mnt/native/$name" "$@"
    else
        "/mnt/tools/$name" "$@"
    fi
}

# usage: make_reproducible PYTHON MARKER
make_reproducible() {
    if has_native; then
        set -- "$@" env LD_LIBRARY_PATH=/mnt/native PYTHONHOME=/opt/python PYTHONPATH=/mnt/native /mnt/native/python
    fi
    interpreter=$1
    shift
    PYTHONHASHSEED=0 "$interpreter" -B /mnt/tools/make_reproducible.py "$@"
}
