"""A CPU twin has the real lock's versions, and runs code that asks for the card. None of this proves the card."""

import re

import pytest

from support.project import checks

pytestmark = pytest.mark.heavy

TORCH = """
import os, torch, torch_npu, torchvision, torchaudio
from torch_npu.npu import amp
torch.distributed.init_process_group("hccl")
device = torch.device("npu:" + os.environ["LOCAL_RANK"])
torch.npu.set_device(device)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1).to(device), device_ids=[device])
optimizer, scaler, losses = torch.optim.SGD(model.parameters(), lr=0.1), amp.GradScaler(), []
for _ in range(20):
    optimizer.zero_grad()
    with amp.autocast():
        loss = (model(torch.ones(8, 4).npu()) - torch.ones(8, 1, device="npu")).square().mean()
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    losses.append(loss.item())
assert losses[-1] < losses[0] / 10, losses
assert len(torchvision.ops.nms(torch.tensor([[0.0, 0, 1, 1]] * 2), torch.ones(2), 0.5)) == 1
print("trained on", torch.npu.device_count())
"""
TENSORFLOW = """
import tensorflow as tf
from npu_bridge.npu_init import *
config = tf.ConfigProto()
config.graph_options.rewrite_options.custom_optimizers.add().name = "NpuOptimizer"
config.graph_options.rewrite_options.remapping = RewriterConfig.OFF
weight = tf.Variable(0.0)
step = NPUDistributedOptimizer(tf.train.GradientDescentOptimizer(0.4)).minimize((weight - 3) ** 2)
with tf.Session(config=config) as session:
    session.run(tf.global_variables_initializer())
    for _ in range(20):
        session.run(step)
    print("weight", round(session.run(weight)))
"""


def test_torch_code_for_the_npu_is_rehearsed(docker_project):
    project = docker_project
    # A name of its own, since the engine must hold no real image of it.
    project.recipe("npu", "pip: [torchvision, torchaudio, einops]", start="extends: ascend-torch\n")
    project.write("code/train.py", TORCH)
    project.run("lock", "npu", "--arch", "arm64")
    assert re.search("without .*torch-npu", project.run("lock", "npu", "--cpu-twin").stderr)
    differences = project.json("diff", "npu", "npu", "--cpu-twin")["differences"]
    differing = {each["name"] for each in differences if each["kind"] == "python"}
    assert "torch-npu" in differing
    assert not {"einops", "numpy", "setuptools"} & differing
    tag = project.image("build", "npu", "--cpu-twin")["tag"]
    assert "Free Software" in project.engine.run(tag, "g++", "--version")
    assert "only the CPU twin of npu has been built" in project.run("run", "npu", "--", "true", status=2).stderr

    report = project.image("smoke", "npu", "--cpu-twin")
    assert (report["level"], checks(report)["imports"]["status"]) == ("cpu", "pass")
    project.run("smoke", "npu", "--cpu-twin", "--require", "device", status=1)
    job = ("run", "npu", "--cpu-twin", "--code", "code", "--cards", "2", "--")
    said = project.run(*job, "envbuild-launch", "python", "train.py").stdout
    assert said.count("trained on 2") == said.count("torch_npu is a redirect") == 2
    said = project.run(*job, "python", "-c", "import torch_npu; torch_npu.npu_rms_norm(1)", status=1).stdout
    assert "npu_rms_norm needs the card" in said


def test_tensorflow_code_for_the_npu_is_rehearsed(docker_project):
    docker_project.write("code/train.py", TENSORFLOW)
    docker_project.run("build", "ascend-tf115", "--cpu-twin")
    said = docker_project.run("run", "ascend-tf115", "--cpu-twin", "--code", "code", "--", "python train.py").stdout
    assert "weight 3" in said
    assert "npu_bridge is a redirect" in said
