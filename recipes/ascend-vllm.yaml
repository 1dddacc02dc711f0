description: vLLM with vllm-ascend on Ascend 910B
arch: [arm64]
stack: {name: ascend, version: 8.5.1, chip: 910b, with: [nnal]}
python: 3.11
framework: {name: torch, version: 2.9.0}
apt: [libnuma1]
pip:
  - vllm-ascend==0.18.0
  - triton-ascend==3.2.0
  # PyPI's wheel is the CUDA build, and the plug-in needs one for no device.
  - {name: vllm==0.18.0, env: {VLLM_TARGET_DEVICE: empty}, requires_from: requirements/common.txt}
smoke: {script: scripts/vllm_generate.py}
overrides: [opencv-python-headless==4.11.0.86]  # vLLM asks for one that needs numpy 2, which CANN 8.5 refuses
