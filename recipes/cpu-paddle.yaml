description: PaddlePaddle on the CPU
stack: cpu
python: 3.11
framework: {name: paddle, version: 3.2}
