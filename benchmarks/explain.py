"""`envbuild explain` on a long log: its peak memory, and its time against `grep -F` for the rules' texts.

Usage: python benchmarks/explain.py [--megabytes 1000]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from envbuild.explain.rules import load_rules

ADAPTER = "2020-11-30 10:00:{0:09.6f}: I tf_adapter/kernels/geop_npu.cc:"
STEP = (
    ADAPTER + "388] [GEOP] Begin GeOp::ComputeAsync, kernel_name:GeOp3_0, num_inputs:2, num_outputs:8\n",
    *[ADAPTER + "103] BuildOutputTensorInfo, output index:{1}, total_bytes:4, shape:, tensor_ptr:{2}\n"] * 8,
    ADAPTER + "573] [GEOP] RunGraphAsync callback, status:0, kernel_name:GeOp3_0[ {1}us]\n",
    "\x1b[32m第 {2} 步\x1b[0m loss {0:.4f}\n",
)


def write_log(path: Path, size: int) -> None:
    """Steps of a healthy job, with one failure in the last line."""
    draw = random.Random(0)
    steps = ("".join(STEP).format(draw.random() * 60, draw.randrange(900, 1100), step) for step in range(4000))
    part = "".join(steps).encode()
    with path.open("wb") as log:
        while log.tell() < size:
            log.write(part)
        log.write(b"F tf_adapter/kernels/geop_npu.cc:570] GeOp3_0GEOP::::DoRunAsync Failed\n")


def measured(command: list[str]) -> tuple[float, float, bytes]:
    """Seconds of processor time, peak megabytes, and the output."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}) as process:
        assert process.stdout
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    size = parser.parse_args().megabytes * 10**6
    texts = [f"--regexp={text}" for rule in load_rules().rules for text in rule.text]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "job.log")
        write_log(log, size)
        seconds, peak, output = measured([sys.executable, "-m", "envbuild", "explain", "--json", str(log)])
        baseline = measured(["grep", "--fixed-strings", "--count", *texts, str(log)])[0]
    result = json.loads(output)
    assert [finding["line"] for finding in result["findings"]] == [result["lines"]]
    print(f"{size / 1e6:.0f} MB, {result['lines']:,} lines: peak memory {peak:.0f} MB")
    print(f"explain {seconds:.1f} s, grep -F {baseline:.1f} s of processor time: {seconds / baseline:.1f} times grep")


if __name__ == "__main__":
    main()
