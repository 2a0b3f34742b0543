"""Our bt6 posterior beside plain NumPyro's, on the same simulated history."""

from math import hypot
from pathlib import Path

from benchmarks.harness import BET, baseline, timed


def run(scratch):
    history = Path(scratch) / "history.csv"
    baseline("make_sprint_history.py", history, "--seed", 31)
    plain = baseline("plain_nuts.py", history).json
    whole = timed(BET, "fit", "--results", history, "--model", "bt6", "--json")
    ours = whole.json
    print(f"{'':8} {'ours':>15} {'plain NUTS':>15}  difference in Monte Carlo errors")
    for name, (mean, sd) in plain["mean_and_sd"].items():
        own = ours["parameters"][name]
        error = hypot(sd / plain["min_ess"] ** 0.5, own["sd"] / ours["min_ess"] ** 0.5)
        figures = f"{own['mean']:7.3f} ± {own['sd']:.3f} {mean:7.3f} ± {sd:.3f}"
        print(f"{name:8} {figures}  {(own['mean'] - mean) / error:+.1f}")
    for label, ess, seconds in (
        ("ours", ours["min_ess"], whole.seconds),
        ("plain NUTS", plain["min_ess"], plain["seconds"]),
    ):
        print(f"{label:10} {ess:5.0f} effective samples, {seconds:4.1f} s, {ess / seconds:.0f}/s")
