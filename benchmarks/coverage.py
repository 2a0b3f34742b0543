"""How often 90% intervals hold the true strengths of simulated worlds."""

import numpy as np

import betting
from benchmarks import worlds

SEEDS = range(100, 110)


def run(scratch):
    for model, world in (("bt3", worlds.plain_world), ("sprint", worlds.sprint_world)):
        shares = []
        for seed in SEEDS:
            results, truth = world(seed)
            ratings = betting.rate(results=results, model=model).ratings
            shares.append(np.mean(worlds.coverage(ratings, truth)))
        error = np.std(shares, ddof=1) / len(shares) ** 0.5
        print(
            f"{model:7} {np.mean(shares):.1%} ± {error:.1%} over {len(shares)} worlds", flush=True
        )
