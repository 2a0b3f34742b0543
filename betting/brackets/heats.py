"""Playing out heats. Arrays have a row for each heat and a column for each tournament."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from math import comb
from types import ModuleType

import numpy as np

from betting.arrays import Array

FORM_QUANTILES = (np.arange(64, dtype=np.float32) + 0.5) / 64
LARGEST_EXPONENT = 80.0  # float32 overflows at 88


def scores(best_of: int, legs_won: Sequence[int]) -> list[tuple[int, int]]:
    """Return the final scores still possible, those that the first side wins coming first."""
    needed = best_of // 2 + 1
    first_wins = [(needed, lost) for lost in range(legs_won[1], needed)]
    return first_wins + [(lost, needed) for lost in range(legs_won[0], needed)]


def leg_chance(xp: ModuleType, gap: Array) -> Array:
    return 1 / (1 + xp.exp(xp.minimum(-gap, LARGEST_EXPONENT)))


def score_chances(p: Array, best_of: int, legs_won: Sequence[int]) -> Iterator[Array]:
    """Yield the chance of each of `scores`, given the first side's chance `p` in each leg."""
    for final in scores(best_of, legs_won):
        first, second = final[0] - legs_won[0], final[1] - legs_won[1]
        # The winner takes the last leg, and the others come in any order.
        orders = comb(first + second - 1, second if final[0] > final[1] else first)
        chance = float(orders) * p**first if orders > 1 else p if first == 1 else p**first
        yield chance * (1 - p) ** second if second else chance


def live_score_chances(
    xp: ModuleType, gap: Array, form_scale: Array, best_of: int, legs_won: Sequence[int]
) -> Iterator[Array]:
    """Yield the chances of `scores`, averaged over the form that the legs so far suggest."""
    form = np.log(FORM_QUANTILES / (1 - FORM_QUANTILES))[:, None, None] * form_scale
    p = leg_chance(xp, gap + form)
    fit = p ** legs_won[0] * (1 - p) ** legs_won[1] + 1e-30
    fit /= fit.sum(0)
    return ((fit * chance).sum(0) for chance in score_chances(p, best_of, legs_won))


def plackett_luce(
    xp: ModuleType,
    riders: list[Array],
    strengths: list[Array],
    uniform: Callable[[int], Array],
    keep: Callable[[Array], Array],
) -> Iterator[Array]:
    """Yield the riders in finishing order: each place goes to one of the rest, by exp(strength)."""
    for place in range(len(riders) - 1):
        best = strengths[0]
        for strength in strengths[1:]:
            best = xp.maximum(best, strength)
        totals = list(accumulate(xp.exp(strength - best) for strength in strengths))
        mark = uniform(place) * totals[-1]
        reached = keep([mark < total for total in totals[:-1]])
        winner = riders[-1]
        for rider, is_reached in zip(riders[-2::-1], reached[::-1], strict=True):
            winner = xp.where(is_reached, rider, winner)
        yield keep(winner)
        riders, strengths = (
            keep([xp.where(gone, row[i + 1], row[i]) for i, gone in enumerate(reached)])
            for row in (riders, strengths)
        )
    yield riders[0]
