"""Ten million tournaments, with the default markets tallied, beside the plain simulator."""

import time
from pathlib import Path
from statistics import median

from benchmarks import worlds
from benchmarks.harness import BET, baseline, timed
from betting.brackets.simulator import Simulation
from betting.markets.tally import counter
from betting.pipeline.situation import situation_of

RUNS, REPEATS = 10_000_000, 5


def compiled(event, **options):
    at = situation_of(event, options)
    return counter(Simulation(at.bracket, at.forecast, RUNS, seed=0), at.catalogue.defaults())


def run(scratch):
    draws = Path(scratch) / "draws.csv"
    worlds.spread_draws(24, 4000, seed=11).to_csv(draws, index=False)
    event = worlds.write_event(scratch, "olympic-sprint", worlds.riders(24))
    baseline("plain_simulator.py", draws, 1000)
    jobs = {
        "the baseline's job": compiled(event, draws=draws),
        "Tokyo after qualifying": compiled("tokyo-sprint"),
        "Tokyo from the start": compiled("tokyo-sprint", after="start"),
    }
    rates = {name: [] for name in ("plain_simulator.py", *jobs)}
    for _ in range(REPEATS):  # in turns, so that a slow spell hits both sides
        plain = baseline("plain_simulator.py", draws, RUNS).json["per_second"]
        rates["plain_simulator.py"].append(plain)
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            rates[name].append(RUNS / (time.perf_counter() - start))
    for name, each in rates.items():
        ratio = median(each) / median(rates["plain_simulator.py"])
        print(f"{name:24} {median(each) / 1e6:5.1f} million a second  {ratio:4.1f}x")
    for runs in (RUNS, 10 * RUNS, 100 * RUNS):
        whole = timed(BET, "simulate", "--event", event, "--draws", draws, "--runs", runs)
        print(f"whole command, {runs:13,} runs: {whole.seconds:5.1f} s, {whole.peak_mb:.0f} MB")
