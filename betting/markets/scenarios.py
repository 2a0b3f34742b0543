"""Simulated tournaments, reduced to what each of some offers would pay."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from betting.arrays import Floats, Ints
from betting.brackets.simulator import Simulation
from betting.errors import InputError
from betting.markets.reading import Offer

MAX_RUNS = 10_000_000
MAX_CELLS = 100_000_000


class Scenarios(NamedTuple):
    """Distinct outcomes. `payout` is the share of a win that each offer gets in each."""

    payout: Floats  # (scenarios, offers)
    chance: Floats  # (scenarios,)

    def probabilities(self) -> Floats:
        return self.chance @ self.payout


def scenarios_for(simulation: Simulation, offers: Sequence[Offer]) -> Scenarios:
    """Settle every offer on every tournament, and merge the tournaments that pay alike."""
    if simulation.runs > MAX_RUNS:
        raise InputError(f"--runs: stakes are sized on at most {MAX_RUNS:,} tournaments.")
    columns = defaultdict(list)
    for column, offer in enumerate(offers):
        columns[offer.market_name].append(column)
    parts, cells = [], 0
    for tournaments, counted in simulation.batches():
        payout: Floats = np.zeros((len(offers), counted))
        for same_market in columns.values():
            market = offers[same_market[0]].settled_by
            groups = [offers[column].members for column in same_market]
            payout[same_market] = market.payouts(tournaments, groups)[:, :counted]
        parts.append(_merged(payout.T, np.ones(counted, int)))
        if (cells := cells + parts[-1][0].size) > MAX_CELLS:
            raise InputError("Too many prices for this many tournaments. Lower --runs.")
    payout, counts = _merged(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    return Scenarios(payout, counts / simulation.runs)


def _merged(payout: Floats, counts: Ints) -> tuple[Floats, Ints]:
    # Sorting one 64-bit fingerprint of each row is far quicker than sorting the rows.
    salt = np.random.default_rng(0).integers(2**63, size=payout.shape[1], dtype=np.uint64) * 2 + 1
    fingerprints = (payout.astype(np.float32).view(np.uint32) * salt).sum(1)
    _, first, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
    return payout[first], np.bincount(inverse, counts).astype(int)
