description: TensorFlow 1.15 on Ascend 910, for ModelArts
arch: [arm64, amd64]
stack: {name: ascend, version: 7.0.RC1, chip: 910}
python: 3.7.5
framework: {name: tensorflow, version: 1.15}
target: modelarts
only:
  arm64: {python: 3.7}  # whichever 3.7 conda-forge has for this architecture
