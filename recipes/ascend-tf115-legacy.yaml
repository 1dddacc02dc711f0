description: TensorFlow 1.15 on CANN 20.1.rc1 under /home/HwHiAiUser/Ascend, from your own copies of the installers
extends: ascend-tf115
stack: {version: 20.1.rc1}
