description: PyTorch inference on Cambricon MLU270; `docker load` the vendor's image first
base: {image: "yellow.hub.cambricon.com/pytorch/pytorch:0.15.602-ubuntu18.04"}
stack: {name: cambricon, version: 1.7.602, chip: mlu270, from: base}
python: {path: /torch/venv3/pytorch/bin/python}
framework: {name: torch, version: 1.3, from: base}
