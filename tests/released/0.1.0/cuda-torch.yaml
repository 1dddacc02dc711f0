description: PyTorch on CUDA 13.0, with cuDNN and NCCL (driver 580 or later)
stack: {name: cuda, version: 13.0}
python: 3.11
framework: {name: torch, version: 2.14}
