description: PyTorch on the CPU
python: 3.11
framework: {name: torch, version: 2.7.1}
