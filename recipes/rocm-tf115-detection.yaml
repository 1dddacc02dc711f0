description: Object detection and segmentation on ROCm 3.3, with Horovod, pycocotools, dllogger, slim and protoc
extends: rocm-tf115
apt: [g++, make, libopenmpi-dev, openmpi-bin, openssh-client, numactl, protobuf-compiler]
pip:
  - contextlib2
  - cython<3
  - lxml
  - matplotlib
  - pandas
  - pillow
  - SimpleITK==1.2.4
  - name: horovod==0.28.1
    env: {HOROVOD_WITH_TENSORFLOW: 1, HOROVOD_WITH_MPI: 1, HOROVOD_WITHOUT_GLOO: 1}
    build_requires: [cmake<4]
    isolation: false
  - name: pycocotools==2.0.4
    build_requires: [cython<3]
  - {git: "https://github.com/NVIDIA/dllogger", ref: v1.0.0}
files:
  - {git: "https://github.com/tensorflow/models", ref: r1.13.0, to: /opt/models}
run:
  - cd /opt/models/research && protoc object_detection/protos/*.proto --python_out=.
env:
  PYTHONPATH: /opt/models/research:/opt/models/research/slim:${PYTHONPATH}
  MIOPEN_DEBUG_DISABLE_FIND_DB: 1
