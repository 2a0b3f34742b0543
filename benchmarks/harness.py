"""Running baselines and commands as whole processes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

BET = str(Path(sys.executable).with_name("bet"))
# A child inherits its parent's peak memory, so a small process has to start the one measured.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(chr(0), time.perf_counter() - start, peak_mb)
"""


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
    launch = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    output, _, usage = subprocess.check_output(launch, text=True).rpartition("\0")
    return Finished(*map(float, usage.split()), output)


def baseline(script, *arguments):
    return timed(sys.executable, reference(f"baselines/{script}"), *arguments)
