"""Running baselines and commands as whole processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

BET = str(Path(sys.executable).with_name("bet"))


class MissingReference(Exception):
    pass


class Finished(NamedTuple):
    seconds: float
    peak_mb: float
    output: str

    @property
    def json(self):
        return json.loads(self.output)


def reference(relative):
    """Return a file of the reference material, which is not ours to ship."""
    folder = os.environ.get("BET_REFERENCE_DIR")
    if not folder or not (Path(folder) / relative).exists():
        raise MissingReference(f"{relative} is not in BET_REFERENCE_DIR")
    return Path(folder) / relative


def timed(*command):
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Finished(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def baseline(script, *arguments):
    return timed(sys.executable, reference(f"baselines/{script}"), *arguments)
