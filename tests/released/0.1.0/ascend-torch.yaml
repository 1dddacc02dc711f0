description: PyTorch with torch_npu on Ascend 910B, for ModelArts
arch: [arm64, amd64]
stack: {name: ascend, version: 8.5.0, chip: 910b}
python: 3.11
framework: {name: torch, version: 2.7.1}
target: modelarts
