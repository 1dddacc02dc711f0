description: TensorFlow 1.15 on the CPU
stack: cpu
python: 3.7.5
framework: {name: tensorflow, version: 1.15}
