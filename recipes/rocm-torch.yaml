description: PyTorch on ROCm 7.2; its wheels hold MIOpen, rocBLAS and RCCL
stack: {name: rocm, version: 7.2}
python: 3.11
framework: {name: torch, version: 2.13}
apt: [libdrm-amdgpu1, libelf1, libnuma1]
