"""Whole commands on Tokyo, in units of `python -c "import numpyro"`."""

import os
import sys
from statistics import median

from benchmarks.harness import BET, timed

TOKYO = ("--event", "tokyo-sprint")
COMMANDS = {
    "import numpyro": (sys.executable, "-c", "import numpyro"),
    "simulate, first run": (BET, "simulate", *TOKYO),
    "simulate, draws stored": (BET, "simulate", *TOKYO),
    "value, draws stored": (BET, "value", *TOKYO),
    "simulate in Python": (
        sys.executable,
        "-c",
        "import betting; betting.simulate('tokyo-sprint')",
    ),
    "--help": (BET, "--help"),
}


def run(scratch):
    seconds = {name: [] for name in COMMANDS}
    for repeat in range(5):
        os.environ["BET_HOME"] = f"{scratch}/{repeat}"
        for name, command in COMMANDS.items():
            seconds[name].append(timed(*command).seconds)
    for name, each in seconds.items():
        ratio = median(each) / median(seconds["import numpyro"])
        print(f"{name:24} {median(each):5.2f} s  {ratio:5.2f}x")
    markets = timed(BET, "simulate", *TOKYO, "--json").json["markets"].values()
    worst = max(price["std_error"] for market in markets for price in market)
    print(f"largest Monte Carlo error: {100 * worst:.2f} points")
