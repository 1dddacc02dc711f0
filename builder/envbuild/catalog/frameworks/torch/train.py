"""A small CRNN with CTC loss: alone, data-parallel, or as inference on cards that cannot train."""

import datetime
import os
from typing import Any, Callable, List

import torch
from torch import nn

from envbuild.payload.measure import HALF_STEPS, Facts, TrainingJob, half_precision, timed_steps
from envbuild.payload.messages import msg

SYMBOLS, BATCH, HEIGHT, WIDTH, LABEL_LENGTH = 6, 8, 8, 32, 4


def _convolutions() -> Any:
    return nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(16, 16, 3, padding=1), nn.ReLU()
    )


class Crnn(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = _convolutions()
        self.recurrent = nn.LSTM(16 * HEIGHT // 2, 32, batch_first=True, bidirectional=True)
        self.symbols = nn.Linear(64, SYMBOLS)

    def forward(self, images: Any) -> Any:
        """Batch first, so that data-parallel wrappers gather along the right axis."""
        columns = self.convolutions(images).flatten(1, 2).transpose(1, 2)
        return self.symbols(self.recurrent(columns)[0])


def _batch(seed: int, device: Any) -> Any:
    """Lines of text in which each symbol is a bar at its own height."""
    torch.manual_seed(seed)
    labels = torch.randint(1, SYMBOLS, (BATCH, LABEL_LENGTH))
    images = torch.randn(BATCH, 1, HEIGHT, WIDTH) * 0.1
    for line, symbols in enumerate(labels.tolist()):
        for place, symbol in enumerate(symbols):
            images[line, 0, symbol, place * 8 + 1 : place * 8 + 6] += 1
    return images.to(device), labels.to(device)


def _stepper(model: Any, device: Any, seed: int) -> Callable[[], float]:
    images, labels = _batch(seed, device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    columns, lengths = ([length] * BATCH for length in (WIDTH // 2, LABEL_LENGTH))

    def step() -> float:
        optimizer.zero_grad()
        loss = nn.functional.ctc_loss(model(images).float().log_softmax(2).transpose(0, 1), labels, columns, lengths)
        loss.backward()
        optimizer.step()
        if device.type != "cpu":
            getattr(torch, device.type).synchronize()
        return float(loss.item())

    return step


def _weights(model: Any) -> List[Any]:
    return [weight.detach().cpu().clone() for weight in model.parameters()]


def _loads_on_cpu(model: Any, path: str, fresh: Any) -> bool:
    torch.save(model.state_dict(), path)
    fresh.load_state_dict(torch.load(path, map_location="cpu"))
    return all(map(torch.equal, _weights(fresh), _weights(model)))


def _kernel_count(job: TrainingJob, step: Callable[[], float]) -> int:
    activity = getattr(torch.profiler.ProfilerActivity, job.probe["profiler"])
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU, activity]) as profile:
        step()
    return sum(not str(event.device_type).endswith("CPU") for event in profile.events())


def card_count(device: str) -> int:
    return int(getattr(torch, device).device_count())


def train(job: TrainingJob) -> Facts:
    torch.manual_seed(0)
    if job.probe["inference"]:
        facts = _infer(job)
    else:
        device = torch.device("{}:{}".format(job.probe["device"], job.rank) if job.on_device else "cpu")
        if device.type != "cpu":
            getattr(torch, device.type).set_device(job.rank)
        facts = _data_parallel(job, device) if job.world else _alone(job, device)
    return dict(facts, builds=[name for name in ("cuda", "hip") if getattr(torch.version, name, None)])


def _alone(job: TrainingJob, device: Any) -> Facts:
    model = Crnn().to(device)
    before, step = _weights(model), _stepper(model, device, 0)
    facts = timed_steps(step)
    facts.update(
        weights_changed=not any(map(torch.equal, before, _weights(model))),
        checkpoint=_loads_on_cpu(model, os.path.join(job.folder, "model.pt"), Crnn()),
        placement=sorted({str(weight.grad.device) for weight in model.parameters()}),
    )
    if job.on_device and job.probe["profiler"]:
        facts["kernels"] = _kernel_count(job, step)

    def in_half() -> List[float]:
        losses = []
        for _ in range(HALF_STEPS):
            with torch.autocast(device.type, dtype=torch.float16):
                if model.convolutions(_batch(0, device)[0]).dtype != torch.float16:
                    raise RuntimeError(msg("autocast leaves convolutions in fp32"))
                losses.append(step())
        return losses

    return dict(facts, **half_precision(job, in_half))


def _data_parallel(job: TrainingJob, device: Any) -> Facts:
    from torch import distributed

    backend = job.probe["backend"] if job.on_device else job.expect["cpu_backend"]
    meeting = "file://" + os.path.join(job.folder, "meeting")
    distributed.init_process_group(
        backend, init_method=meeting, rank=job.rank, world_size=job.world, timeout=datetime.timedelta(seconds=300)
    )
    total = torch.tensor([job.rank + 1.0]).to(device)
    distributed.all_reduce(total)
    model = Crnn().to(device)
    facts = timed_steps(_stepper(nn.parallel.DistributedDataParallel(model), device, job.rank))
    # The wrapped model is saved, not the wrapper, whose keys would all begin with `module.`.
    loads = _loads_on_cpu(model, os.path.join(job.folder, "model-{}.pt".format(job.rank)), Crnn())
    fingerprint = sum(float(weight.double().abs().sum()) for weight in _weights(model))
    distributed.destroy_process_group()
    return dict(facts, backend=backend, total=float(total.item()), checkpoint=loads, fingerprint=fingerprint)


def _infer(job: TrainingJob) -> Facts:
    model, images = _convolutions().eval(), _batch(0, "cpu")[0]
    loads = _loads_on_cpu(model, os.path.join(job.folder, "model.pt"), _convolutions())
    with torch.no_grad():
        reference = model.double()(images.double()).float()
        model.float()
        prepare = job.hook("prepare")
        if prepare:
            model, images = prepare(model, images)
        elif job.on_device:
            model, images = model.to(job.probe["device"]), images.to(job.probe["device"])
        facts = timed_steps(lambda: float((model(images).cpu() - reference).norm() / reference.norm()))
        return dict(facts, checkpoint=loads, placement=[str(model(images).device)])
