"""What every framework's training step shares: its job, its timing, and what the process really used."""

import fnmatch
import glob
import importlib
import os
import time
from typing import Any, Callable, Dict, List, NamedTuple, Optional

from . import read_text
from .libraries import mapped_files
from .results import own_message, packed

STARTED = time.time()
STEPS = 30
HALF_STEPS = 3

Facts = Dict[str, Any]


class TrainingJob(NamedTuple):
    expect: Dict[str, Any]
    on_device: bool
    folder: str  # for checkpoints
    rank: int = 0
    world: int = 0  # above 0 for the data-parallel step

    @property
    def probe(self) -> Dict[str, Any]:
        probe: Dict[str, Any] = self.expect["probe"]
        return probe

    def hook(self, name: str) -> Optional[Callable[..., Any]]:
        """Return the stack's own function for that moment, if it has one."""
        if not (self.on_device and self.probe["hooks"]):
            return None
        hooks = importlib.import_module("envbuild.catalog.stacks.{}.hooks".format(self.expect["stack"]))
        return getattr(hooks, "{}_{}".format(self.probe["hooks"], name), None)


def timed_steps(step: Callable[[], float]) -> Facts:
    """Time `step`, which waits for the device and returns its loss. The first call compiles, so it is start-up."""
    losses, seconds, queued = [step()], [], []
    startup = time.time() - STARTED
    for _ in range(STEPS):
        queued_before, before = _queued_seconds(), time.perf_counter()
        losses.append(step())
        seconds.append(time.perf_counter() - before)
        queued.append(_queued_seconds() - queued_before)
    return {"losses": losses, "startup_seconds": startup, "step_seconds": seconds, "queued_seconds": queued}


def _queued_seconds() -> float:
    """Return how long this process's threads have waited for a processor, where the kernel tells."""
    rows = (read_text(path).split() for path in glob.glob("/proc/self/task/*/schedstat"))
    return sum(int(row[1]) for row in rows if row) / 1e9  # a thread may just have ended


def half_precision(job: TrainingJob, train: Callable[[], List[float]]) -> Facts:
    if not job.probe["fp16"]:
        return {}
    try:
        return {"fp16_losses": train()}
    except Exception as error:  # each framework has its own type for "no kernel"
        return {"fp16_error": packed(own_message(error) or (str(error).strip() or repr(error)).splitlines()[0][:200])}


def synthetic_images(count: int = 32, size: int = 12, classes: int = 4) -> Any:
    """Make noisy pictures, channels last, in which the place of a bright stripe gives the label."""
    import numpy

    labels = numpy.arange(count) % classes
    images = numpy.random.RandomState(0).normal(0, 0.3, (count, size, size, 1)).astype("float32")
    for image, label in zip(images, labels):
        image[label * size // classes] += 1
    return images, labels.astype("int32")


def used_by_this_process(expect: Dict[str, Any]) -> Facts:
    mapped = set(mapped_files())
    opened = {os.path.realpath("/proc/self/fd/" + name) for name in os.listdir("/proc/self/fd")}
    return {
        "libraries": sorted(path for path in mapped if ".so" in os.path.basename(path)),
        "device_files": sorted(path for path in mapped | opened if matches(path, expect["device_files"])),
    }


def matches(name: str, globs: List[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in globs)
