description: PyTorch on Hygon DCU, from your own copies of DTK and its torch wheel
base: {image: "ubuntu:22.04"}
stack: {name: dtk, version: 26.04}
python: 3.10
framework: {name: torch, version: 2.9}
