description: PyTorch with torch_mlu on Cambricon MLU370 and MLU590, from your own copies of the vendor's packages
base: {image: "ubuntu:22.04"}
stack: {name: cambricon, version: 4.4.3}
python: 3.10
framework: {name: torch, version: 2.7.1}
