# Requests that a lock of envbuild 0.1.0 may lack, each with the one that it has instead.
g++: ""
gcc: ""
libc6-dev-i386: ""
libncurses5: ""
libncurses6: ""
libtinfo5: ""
libtinfo6: ""
make: ""
pciutils: ""
numpy: numpy==1.26.4
