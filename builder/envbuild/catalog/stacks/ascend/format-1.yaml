# Requests that a lock of envbuild 0.1.0 may lack, each with the one that it has instead.
h5py 3.1.*: ""
numpy 1.19.*: ""
setuptools<81: setuptools
cloudpickle: ""
ml-dtypes: ""
tornado: ""
