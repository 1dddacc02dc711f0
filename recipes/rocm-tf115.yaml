description: TensorFlow 1.15 on ROCm 3.3, with MIOpen and RCCL
base: {image: "ubuntu:18.04"}
stack: {name: rocm, version: 3.3}
python: 3.7.5
framework: {name: tensorflow, version: 1.15}
