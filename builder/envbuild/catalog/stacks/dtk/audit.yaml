# Sources, on GitHub: flagos-ai/build-infra, base/; flagos-ai/FlagTree, issue 618.
installed:
  - {file: /opt/dtk, path_pattern: 'dtk-(\d+\.\d+(?:\.\d+)?)'}
  - {file: /opt/dtk-*/env.sh, path_pattern: 'dtk-(\d+\.\d+(?:\.\d+)?)'}
precedence: 1  # it is derived from ROCm, whose signs show too
folders: [/opt/dtk*]
driver_folders: [/opt/hyhal]
fallback_driver_folders: [/opt/dtk*/.hyhal]
needed_variables: [ROCM_PATH]
variables: [ROCM_*, HIP_*, HSA_*, MIOPEN_*, DTK*]
cache_variables: [MIOPEN_USER_DB_PATH, MIOPEN_CUSTOM_CACHE_DIR]

flavours:
  torch:
    what: Hygon's build
    markers: [{file: torch-*+das*.dist-info/METADATA}, {file: torch-*dtk*.dist-info/METADATA}]
    fix: install the torch wheel that Hygon publishes for this DTK release; AMD's and PyPI's do not load on it

gpu_libraries: [libtorch_hip.so, librocblas.so*]
gpu_lists: [/opt/dtk/lib/rocblas/library*/TensileLibrary*gfx*]
