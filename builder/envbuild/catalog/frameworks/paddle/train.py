"""A small convolutional network in PaddlePaddle."""

import os
from typing import Any, List

import numpy
import paddle
from paddle import nn

from envbuild.payload.measure import HALF_STEPS, Facts, TrainingJob, half_precision, synthetic_images, timed_steps
from envbuild.payload.messages import msg


def _network() -> Any:
    return nn.Sequential(nn.Conv2D(1, 8, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Linear(1152, 4))


def _weights(network: Any) -> List[Any]:
    return [weight.numpy() for weight in network.parameters()]


def card_count(device: str) -> int:
    return sum(name.partition(":")[0] == device for name in paddle.device.get_available_device())


def train(job: TrainingJob) -> Facts:
    paddle.set_device(job.probe["device"] if job.on_device else "cpu")
    paddle.seed(0)
    pixels, answers = synthetic_images()
    images, labels = paddle.to_tensor(pixels.transpose(0, 3, 1, 2)), paddle.to_tensor(answers, "int64")
    network, fresh = _network(), _network()
    before, optimizer = _weights(network), paddle.optimizer.SGD(0.05, parameters=network.parameters())

    def step() -> float:
        optimizer.clear_grad()
        loss = nn.functional.cross_entropy(network(images).astype("float32"), labels)
        loss.backward()
        optimizer.step()
        return float(loss)

    facts = timed_steps(step)
    path = os.path.join(job.folder, "model.pdparams")
    paddle.save(network.state_dict(), path)
    fresh.set_state_dict(paddle.load(path))
    facts.update(
        weights_changed=not any(map(numpy.array_equal, before, _weights(network))),
        checkpoint=all(map(numpy.array_equal, _weights(fresh), _weights(network))),
        placement=sorted({str(weight.grad.place) for weight in network.parameters()}),
    )

    def in_half() -> List[float]:
        with paddle.amp.auto_cast(dtype="float16"):
            if network[0](images).dtype != paddle.float16:
                raise RuntimeError(msg("auto_cast leaves convolutions in fp32"))
            return [step() for _ in range(HALF_STEPS)]

    return dict(facts, **half_precision(job, in_half))
