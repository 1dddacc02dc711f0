# Sources, on GitHub unless noted:
#   image     Ascend/cann-container-image, cann/<tag>/Dockerfile
#   docker    Ascend/ascend-docker-image
#   deployer  ascend-deployer 26.0.0 (PyPI), downloader/
#   pytorch   Ascend/pytorch, COMPATIBILITY.en.md
#   mindspore mindspore-ai/docs, resource/release/release_list_en.md
#   adapter   gitcode.com/cann/tensorflow, releases and 9.1.0 docs
title: Huawei CANN
aliases: [cann, npu]
licence: Huawei's end-user licence for CANN, which the installers' --quiet flag accepts
where_to_get: https://www.hiascend.com/ (CANN downloads; the community edition needs no approval)
default_chip: 910b
chip_aliases: {910a: 910, a2: 910b, ascend910: 910, ascend910b: 910b, snt9: 910, snt9b: 910b}
libraries: [libascendcl.so*, libascend_hal.so*, libge_runner.so*, libhccl.so*, libopsproto*.so*, libopapi.so*,
            libruntime.so*, libtorch_npu.so*, _tf_adapter.so]

host:
  cards: /dev/davinci{n}
  control: [/dev/davinci_manager, /dev/devmm_svm, /dev/hisi_hdc]
  # Never all of /usr/local/Ascend: that would hide CANN.
  mounts: [/usr/local/Ascend/driver/lib64, /usr/local/Ascend/driver/version.info, /etc/ascend_install.info,
           /usr/local/dcmi, /usr/local/bin/npu-smi]
  libraries: [libascend_hal.so*, libdcmi.so*, libdrvdsmi_host.so*]
  driver: {file: /usr/local/Ascend/driver/version.info, pattern: '(?im)^version=(\S+)'}
  kubernetes_resource: huawei.com/Ascend910

# layout: legacy (its own root, no kernels), kernels (toolkit and kernels), ops (toolkit and the chip's ops package).
# adapter: a tfplugin installer, or the release tag of the adapter's wheels.
releases:
  - {version: 20.1.rc1, python: "==3.7.*", chips: [910], source: docker (tag v20.1),
     settings: {layout: legacy, download: "no", adapter: tfplugin}}
  - {version: 7.0.RC1, python: ">=3.7,<3.11", chips: [910, 910b, 310p], source: docker and deployer,
     settings: {layout: kernels, kernels_suffix: linux, adapter: tfplugin}}
  - {version: 8.1.RC1, chips: [910, 910b, 310p, a3], driver: 25.0.RC1, source: image and deployer,
     settings: {layout: kernels}}
  - {version: 8.2.RC1, chips: [910, 910b, 310p, a3], driver: 25.2.0, source: image and deployer,
     settings: {layout: kernels}}
  - {version: 8.3.RC1, chips: [910, 910b, 310p, a3], driver: 25.3.RC1, source: image and deployer,
     settings: {layout: kernels}}
  - {version: 8.5.0, python: ">=3.7,<3.14", chips: [910, 910b, 310p, a3], driver: 25.5.0, source: image and deployer,
     settings: {layout: ops}}
  - {version: 9.0.0, chips: [910, 910b, 310p, a3], driver: 26.0.RC1, source: image and deployer,
     settings: {layout: ops, adapter: tfa_v0.0.48_9.0.0}}

flavours:
  tensorflow-1:
    twin: tensorflow-cpu==1.15.0
    parts:
      - {arch: amd64, requires: [tensorflow-cpu==1.15.0]}
      - arch: arm64
        conda: ["h5py<3"]  # PyPI's first aarch64 wheel is 3.6
        wheels:
          - distribution: tensorflow
            file: tensorflow-1.15.0-cp37-cp37m-manylinux2014_aarch64.whl
            url: https://ascend-repo.obs.cn-east-2.myhuaweicloud.com/MindX/OpenSource/python/packages/tensorflow-1.15.0-cp37-cp37m-manylinux2014_aarch64.whl
            sha256: c2d6df0930f6558ec9bb741c219cb84f90f906cc9e2c28c6561960a1404dec39  # deployer
    probe:
      device: NPU
      imports: [npu_bridge.npu_init]
      hooks: bridge
      env: {JOB_ID: envbuild, ASCEND_SLOG_PRINT_TO_STDOUT: 1, ASCEND_GLOBAL_LOG_LEVEL: 1}
      log_evidence: '\[GEOP\] RunGraphAsync callback, status:\s*0'
      libraries: [libge_runner.so*]
  tensorflow-2:
    parts:
      - {arch: amd64, requires: [tensorflow==2.6.5]}
      - arch: arm64
        wheels:
          - distribution: tensorflow
            file: tensorflow-2.6.5-{cp}-manylinux2014_aarch64.whl
            url: https://ascend-repo.obs.cn-east-2.myhuaweicloud.com/MindX/OpenSource/python/packages/tensorflow-2.6.5-{cp}-manylinux2014_aarch64.whl
    probe: {device: NPU, imports: [npu_device], hooks: npu_device, env: {JOB_ID: envbuild}, libraries: [libge_runner.so*]}
  torch:
    parts:
      - {requires: ["torch-npu=={adapter}", pyyaml, setuptools]}
      - {arch: arm64, requires: ["torch{spec}"]}
      # The x86_64 adapter requires the +cpu build, which only PyTorch's own index has.
      - {arch: amd64, requires: ["torch=={version}+cpu"], indexes: [{name: pytorch-cpu, url: "https://download.pytorch.org/whl/cpu"}]}
    probe:
      device: npu
      imports: [torch_npu]
      backend: hccl
      cpu_env: {TORCH_DEVICE_BACKEND_AUTOLOAD: 0}
      fallback_patterns: ["operator '([^']+)' is not currently supported on the NPU backend and will fall back"]
      libraries: [libascendcl.so*]
  mindspore:
    parts:
      - {requires: [sympy]}
      - {arch: amd64, requires: ["mindspore{spec}"]}
      - arch: arm64
        wheels:
          - distribution: mindspore
            file: mindspore-{version}-{cp}-linux_aarch64.whl
            url: https://ms-release.obs.cn-north-4.myhuaweicloud.com/{version}/MindSpore/unified/aarch64/mindspore-{version}-{cp}-linux_aarch64.whl
    probe: {device: Ascend, libraries: [libascendcl.so*]}

pairs:
  - {framework: tensorflow, version: 1.15.0, flavour: tensorflow-1, stack: [20.1.rc1, 9.0.0, 7.0.RC1], python: "==3.7.*", source: docker and adapter}
  - {framework: tensorflow, version: 2.6.5, flavour: tensorflow-2, stack: [7.0.RC1, 9.0.0], python: ">=3.7,<3.10", source: docker and deployer}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post12, stack: [8.1.RC1], python: ">=3.8,<3.12", source: pytorch}
  - {framework: torch, version: 2.3.1, adapter: 2.3.1.post6, stack: [8.1.RC1], python: ">=3.8,<3.12", source: pytorch}
  - {framework: torch, version: 2.4.0, adapter: 2.4.0.post4, stack: [8.1.RC1], python: ">=3.8,<3.12", source: pytorch}
  - {framework: torch, version: 2.5.1, adapter: 2.5.1, stack: [8.1.RC1], python: ">=3.9,<3.12", source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post13, stack: [8.2.RC1], python: ">=3.8,<3.12", source: pytorch}
  - {framework: torch, version: 2.5.1, adapter: 2.5.1.post1, stack: [8.2.RC1], python: ">=3.9,<3.12", source: pytorch}
  - {framework: torch, version: 2.6.0, adapter: 2.6.0, stack: [8.2.RC1], python: ">=3.9,<3.12", source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post17, stack: [8.3.RC1], python: ">=3.8,<3.12", source: pytorch}
  - {framework: torch, version: 2.6.0, adapter: 2.6.0.post3, stack: [8.3.RC1], python: ">=3.9,<3.12", source: pytorch}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1, stack: [8.3.RC1], source: pytorch}
  - {framework: torch, version: 2.8.0, adapter: 2.8.0, stack: [8.3.RC1], source: pytorch}
  - {framework: torch, version: 2.6.0, adapter: 2.6.0.post5, stack: [8.5.0], python: ">=3.9,<3.12", source: pytorch}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1.post2, stack: [8.5.0], source: pytorch}
  - {framework: torch, version: 2.8.0, adapter: 2.8.0.post2, stack: [8.5.0], source: pytorch}
  - {framework: torch, version: 2.9.0, adapter: 2.9.0, stack: [8.5.0], python: ">=3.10,<3.14", source: pytorch}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1.post4, stack: [9.0.0], source: pytorch}
  - {framework: torch, version: 2.8.0, adapter: 2.8.0.post4, stack: [9.0.0], source: pytorch}
  - {framework: torch, version: 2.9.0, adapter: 2.9.0.post2, stack: [9.0.0], python: ">=3.10,<3.14", source: pytorch}
  - {framework: torch, version: 2.10.0, adapter: 2.10.0, stack: [9.0.0], python: ">=3.10,<3.14", source: pytorch}
  - {framework: mindspore, version: 2.7.1, stack: [8.3.RC1], python: ">=3.9,<3.12", source: deployer}
  - {framework: mindspore, version: 2.7.2, stack: [8.5.0], source: deployer}
  - {framework: mindspore, version: 2.9.0, stack: [9.0.0], source: deployer}
