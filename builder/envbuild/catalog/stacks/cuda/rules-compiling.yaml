# Compiling for CUDA, in a build or while a job runs.
rules:
  - id: cuda-no-compiler
    text: [CUDA_HOME, nvcc, No CMAKE_CUDA_COMPILER, CUDA_TOOLKIT_ROOT_DIR not found, CUDA Toolkit not found]
    pattern: >-
      CUDA_HOME (?:does not exist|environment variable is not set)|No such file or directory: '[^']*nvcc'|nvcc'?(?: failed)?:? (?:command not found|not found|No such file|was not found)|(?:not find|find the) nvcc|CUDA_COMPILER|(?:DIR|Toolkit) not found
    recoverable: true
    cause: >-
      A package compiles CUDA code, and finds no CUDA toolkit. The framework's wheels and `runtime` images hold no nvcc.
      On another maker's card, that package or feature is for CUDA only.
    fix: Use a `devel` base of the framework's CUDA version and set CUDA_HOME, or install a prebuilt wheel of that package.
    source: GitHub pytorch/ignite, issue 1710; deepspeedai/DeepSpeed, issue 2772
    example: "FileNotFoundError: [Errno 2] No such file or directory: '/usr/local/cuda/bin/nvcc'"

  - id: cuda-headers-missing
    text: ["fatal error: "]
    pattern: "fatal error: '?(?P<header>(?:cuda|cublas|cusparse|cusolver|curand|cudnn|nccl|nvrtc|thrust/|cub/|nv/|crt/)[\\w/.]*)(?:: No such|' file not)"
    subject: header
    cause: The compiler finds no {header}. CUDA's development files are missing, or not where it looks.
    fix: Use a `devel` base, or add that library's -dev package, and set CUDA_HOME.
    source: torch/utils/cpp_extension.py in PyTorch 2.5
    example: "ext.cpp:3:10: fatal error: cuda_runtime.h: No such file or directory"

  - id: cuda-toolkit-differs
    text: [does not match the version torch was compiled with, mismatches the version that was used to compile,
           does not match the version used to compile]
    cause: The CUDA toolkit that compiles extensions is of another version than the CUDA that torch was built with.
    fix: Install the toolkit that torch.version.cuda names and point CUDA_HOME at it, or a torch built for this toolkit.
    source: GitHub deepspeedai/DeepSpeed, issue 1077; torch/utils/cpp_extension.py in PyTorch 2.5
    example: "Exception: Installed CUDA version 11.0 does not match the version torch was compiled with 10.1"

  - id: cuda-compiler-lacks-card
    text: [Unsupported gpu architecture, Unknown CUDA arch, "is not defined for option 'gpu-name'", invalid value for --gpu-architecture]
    cause: The CUDA compiler does not know this architecture. It is older than the card, or has dropped it.
    fix: Use a CUDA and a framework that support the card, or name only supported ones in TORCH_CUDA_ARCH_LIST.
    source: GitHub NVlabs/tiny-cuda-nn, issue 239; flashlight/flashlight, issue 198
    example: "nvcc fatal   : Unsupported gpu architecture 'compute_89'"

  - id: cuda-ptx-too-new
    text: [Unsupported .version]
    cause: PTX from a newer CUDA is given to an older driver or ptxas.
    fix: Upgrade the host's driver, or the ptxas on PATH; or use packages that were built for the older CUDA.
    source: GitHub open-mmlab/OpenPCDet, issue 934; tinygrad/tinygrad, issue 7729
    example: "ptxas application ptx input, line 9; fatal   : Unsupported .version 7.3; current version is '7.2'"

  - id: cuda-no-architectures
    text: ["IndexError: list index out of range"]
    after: "arch_list[-1] += '+PTX'"
    cause: An extension is compiled where no card is visible, as in an image build, so torch cannot tell for which architectures.
    fix: Name them in TORCH_CUDA_ARCH_LIST, such as "8.0;9.0".
    source: GitHub pytorch/ort, pull request 95; mlcommons/training, issue 690
    example: |
      arch_list[-1] += '+PTX'
      IndexError: list index out of range

  - id: cuda-host-compiler
    text: [unsupported GNU version, than the maximum required version by CUDA]
    cause: The image's GCC is newer than this CUDA toolkit supports.
    fix: Install the GCC that the line names and set CC, CXX and CUDAHOSTCXX, or use a newer CUDA.
    source: torch/utils/cpp_extension.py in PyTorch 2.5
    example: "#error -- unsupported GNU version! gcc versions later than 11 are not supported!"

  - id: cuda-driver-not-linkable
    text: [libcuda.so cannot found, cannot find -lcuda, "libcuda.so: cannot open"]
    pattern: 'cannot found|-lcuda\b|cannot open'
    unless: dlerror
    recoverable: true
    cause: Code that is compiled or loaded while the job runs needs libcuda.so, and the linker's cache and path lack that name.
    fix: >-
      With the cards passed in, run `ldconfig` on the driver's folder, or name it in TRITON_LIBCUDA_PATH, and link
      libcuda.so to libcuda.so.1. For linking only, put the toolkit's `stubs` on LIBRARY_PATH.
    source: GitHub pytorch/pytorch, issue 107960
    example: "AssertionError: libcuda.so cannot found!"

  - id: cuda-xla-tools
    text: [libdevice, ptxas]
    pattern: >-
      libdevice (?:is required|not found)|find libdevice directory|(?:Couldn't (?:invoke|find a suitable version of)|Failed to launch|Cannot find) ptxas
    unless: Relying on driver
    recoverable: true
    cause: Kernels are compiled while the job runs, and libdevice or ptxas, from CUDA's compiler package, is not found.
    fix: Add cuda-nvcc (or its nvidia-cuda-nvcc wheel), and for XLA set XLA_FLAGS=--xla_gpu_cuda_data_dir= to its folder.
    source: GitHub talmolab/sleap, pull request 1485
    example: "InternalError: libdevice not found at ./libdevice.10.bc"
