"""Whole commands on simulated inputs of the usual size, and of many times that."""

from pathlib import Path

from benchmarks import worlds
from benchmarks.harness import BET, timed


def report(label, *arguments):
    whole = timed(BET, *arguments)
    print(f"{label:36} {whole.seconds:5.1f} s  {whole.peak_mb:5.0f} MB", flush=True)


def run(scratch):
    table = Path(scratch) / "table.csv"
    for size in (100, 1000):
        worlds.sprint_world(21, size=size, field=24 * size // 100)[0].to_csv(table, index=False)
        report(f"fit, {size} riders", "fit", "--results", table)
    for size in (128, 1024):
        worlds.spread_draws(size, 1000, seed=22).to_csv(table, index=False)
        event = worlds.write_event(scratch, "knockout", worlds.riders(size))
        prices = Path(scratch) / "prices.csv"
        worlds.match_prices(size, seed=23).to_csv(prices, index=False)
        given = ("--event", event, "--draws", table)
        report(f"simulate, knockout of {size}", "simulate", *given)
        report(f"value, knockout of {size}", "value", *given, "--odds", prices)
