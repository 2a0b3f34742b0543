"""Simulated tournaments, reduced to what each of some offers would pay."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from betting.arrays import Floats, Ints
from betting.brackets.simulator import Simulation
from betting.errors import InputError
from betting.markets.reading import Offer

MAX_RUNS = 10_000_000
MAX_CELLS = 120_000_000


class Scenarios(NamedTuple):
    """Distinct outcomes, and the share of a win that each selection gets in each.

    Offers on the same selection share a column.
    """

    table: Floats  # (scenarios, selections)
    chance: Floats  # (scenarios,)
    column: Ints  # (offers,)

    def payouts(self, offers: Sequence[int]) -> Floats:
        """Return some offers' shares of a win, shape (scenarios, offers)."""
        return self.table[:, self.column[offers]]

    def means(self, weights: Floats) -> Floats:
        """Return each offer's payout, weighted over the scenarios."""
        return (weights @ self.table)[self.column]

    def probabilities(self) -> Floats:
        return self.means(self.chance)

    def profit(self, returns: Floats, stakes: Floats) -> Floats:
        """Return each scenario's profit, given what each offer returns on a win, and costs."""
        by_column = np.bincount(self.column, returns, self.table.shape[1])
        return np.asarray(self.table @ by_column - stakes.sum())


def scenarios_for(simulation: Simulation, offers: Sequence[Offer]) -> Scenarios:
    """Settle every offer on every tournament, and merge the tournaments that pay alike."""
    if simulation.runs > MAX_RUNS:
        raise InputError(f"--runs: stakes are sized on at most {MAX_RUNS:,} tournaments.")
    markets = {offer.market_name: offer.settled_by for offer in offers}
    selections = sorted({(offer.market_name, offer.members) for offer in offers})
    groups = {name: [m for _, m in same] for name, same in groupby(selections, itemgetter(0))}
    parts, cells = [], 0
    for tournaments, counted in simulation.batches():
        payout = np.vstack([markets[name].payouts(tournaments, groups[name]) for name in groups])
        parts.append(_merged(payout[:, :counted].T, np.ones(counted, int)))
        if (cells := cells + parts[-1][0].size) > MAX_CELLS:
            raise InputError("Too many selections for this many tournaments. Lower --runs.")
    table, counts = _merged(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    number = {selection: column for column, selection in enumerate(selections)}
    columns = np.array([number[offer.market_name, offer.members] for offer in offers])
    return Scenarios(table.astype(float), counts / simulation.runs, columns)


def _merged(payout: Floats, counts: Ints) -> tuple[Floats, Ints]:
    # Sorting one 64-bit fingerprint of each row is far quicker than sorting the rows.
    salt = np.random.default_rng(0).integers(2**63, size=payout.shape[1], dtype=np.uint64) * 2 + 1
    fingerprints = (payout.view(np.uint32) * salt).sum(1)
    _, first, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
    return payout[first], np.bincount(inverse, counts).astype(int)
