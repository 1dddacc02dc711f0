description: TensorFlow 2 on CUDA 12, with cuDNN and NCCL
stack: cuda
python: 3.11
framework: {name: tensorflow, version: 2.21}
