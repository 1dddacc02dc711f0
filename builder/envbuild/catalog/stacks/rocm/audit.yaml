# Sources, on GitHub: ROCm/rocm-install-on-linux (layout); ROCm/MIOpen, docs/ (variables);
# ROCm/tensorflow-upstream (the libraries that TensorFlow opens at first use);
# ROCm/TheRock, external-builds/pytorch/build_prod_wheels.py (what AMD's torch preloads).
installed:
  - {file: /opt/rocm/core-*/lib, path_pattern: 'core-(\d+\.\d+)'}
  - {file: /opt/rocm, path_pattern: 'rocm-(\d+\.\d+)'}
  - {file: /opt/rocm/.info/version, pattern: '^(\d+\.\d+)'}
  - {file: /opt/rocm-*/lib, path_pattern: 'rocm-(\d+\.\d+)'}
  # Debian's and conda's
  - {file: /usr/lib/*-linux-gnu/libamdhip64.so.*, path_pattern: &runtime 'libamdhip64\.so\.(\d+\.\d+)'}
  - {file: ../../libamdhip64.so.*, path_pattern: *runtime}
  - {distribution: tensorflow-rocm}
bundled:
  - {file: rocm_sdk_core-*.dist-info, path_pattern: '-(\d+\.\d+)[^/]*\.dist-info$'}
  - {file: torch/version.py, pattern: '^hip\b[^=]*= *.(\d+\.\d+)'}
folders: [/opt/rocm*]
preloads:
  - by: torch/_rocm_init.py
    libraries:
      - _rocm_sdk_core*/lib/lib*.so*
      - _rocm_sdk_core*/lib/rocm_sysdeps/lib/librocm_sysdeps_liblzma.so*
      - _rocm_sdk_core*/lib/host-math/lib/librocm-openblas.so*
      - _rocm_sdk_libraries*/lib/lib*.so*
variables: [ROCM_*, HIP_*, HSA_*, MIOPEN_*]
cache_variables: [MIOPEN_USER_DB_PATH, MIOPEN_CUSTOM_CACHE_DIR]

flavours:
  torch:
    what: a ROCm build
    markers: [{file: torch/version.py, pattern: '^hip\b[^=]*= *.\d'}]
    fix: install torch from PyTorch's index for this ROCm release; PyPI's is the CUDA build
  tensorflow:
    what: a ROCm build
    markers:
      - {distribution: tensorflow-rocm}
      - {file: tensorflow*/python/platform/build_info.py, pattern: 'is_rocm_build\W+True'}
    adapter: tensorflow-rocm
    fix: install the tensorflow-rocm release that goes with this ROCm, and no other TensorFlow

parts:
  - what: MIOpen, which convolutions need
    when: [{distribution: tensorflow-rocm}, {distribution: torch}]
    markers:
      - {file: torch/lib/libMIOpen.so*}
      - {file: _rocm_sdk_libraries*/lib/libMIOpen.so*}
      - {file: /opt/rocm*/lib/libMIOpen.so*}
      - {file: /opt/rocm/core-*/lib/libMIOpen.so*}
      - {file: /opt/rocm*/miopen/lib/libMIOpen.so*}
      - {file: /usr/lib/*-linux-gnu/libMIOpen.so*}
      - {file: ../../libMIOpen.so*}
    fix: install miopen-hip from the same ROCm release

host_card: {file: /sys/class/kfd/kfd/topology/nodes/*/properties, pattern: 'gfx_target_version ([1-9]\d+)'}
gpu_libraries: [libtorch_hip.so, libtensorflow_cc.so*, _pywrap_tensorflow_internal.so, librocblas.so*]
gpu_lists:
  - torch/lib/rocblas/library/TensileLibrary*gfx*
  - /opt/rocm/lib/rocblas/library/TensileLibrary*gfx*
  - /usr/lib/*-linux-gnu/rocblas/*/library/TensileLibrary*gfx*
  - /usr/lib/*-linux-gnu/rocblas/library/TensileLibrary*gfx*
