# Requests that a lock of envbuild 0.1.0 may lack, each with the one that it has instead.
g++: ""
gcc: ""
libc6-dev: ""
rocm-device-libs: ""
