description: PyTorch on the CPU
stack: cpu
python: 3.11
framework: {name: torch, version: 2.7.1}
