"""Choosing stakes on offers, within a strategy's limits."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from betting.arrays import Bools, Floats
from betting.markets.reading import Offer
from betting.markets.scenarios import Scenarios
from betting.staking.optimiser import Limit, kelly_stakes
from betting.staking.strategies import Strategy

RESERVE = 0.01  # never staked, so that an outcome too rare to be simulated cannot take everything
CENT = 0.01
TIGHT = 1e-8


class Sizes(NamedTuple):
    """A share of the bankroll for each offer, what held it down, and which came out too small."""

    fractions: Floats
    limited_by: list[str | None]
    too_small: set[int]


def size_offers(
    offers: Sequence[Offer],
    scenarios: Scenarios,
    barred: Collection[int],
    strategy: Strategy,
    bankroll: float,
) -> Sizes:
    """Return the growth-optimal stakes on all but the `barred` offers.

    Most prices are not worth a stake, and the optimiser's cost grows as the square of their
    number. So an offer joins only once it would raise growth, and every better price on its
    selection is used up. When none is left to join, the stakes are optimal for them all.
    """
    odds = np.array([offer.quote.net_return for offer in offers])
    depth = np.array(
        [(o.quote.size or np.inf) * o.quote.outlay_per_stake / bankroll for o in offers]
    )
    most, limits = np.minimum(depth, strategy.caps.bet), _limits(offers, strategy)
    least = max(strategy.min_stake, CENT / bankroll) * (1 - TIGHT)
    fractions, too_small = np.zeros(len(offers)), set[int]()
    chosen: list[int] = []
    while True:
        marginal = scenarios.chance / (
            strategy.fraction + scenarios.profit(fractions * odds, fractions)
        )
        gains = scenarios.means(marginal) * odds > marginal.sum() * (1 + TIGHT)
        next_best = _next_best(offers, fractions < most - TIGHT, {*barred, *too_small})
        joining = [index for index in next_best if gains[index] and index not in chosen]
        small = sorted((i for i in chosen if 0 < fractions[i] < least), key=fractions.__getitem__)
        if not joining and not small:
            break
        # Dropping only the smaller half may lift the rest over the minimum.
        too_small.update([] if joining else small[: (len(small) + 1) // 2])
        chosen = [index for index in chosen + joining if index not in too_small]
        fractions[:] = 0
        if chosen:
            profit = scenarios.payouts(chosen) * odds[chosen] - 1
            within = [limit._replace(weights=limit.weights[chosen]) for limit in limits]
            fractions[chosen] = kelly_stakes(
                profit, scenarios.chance, strategy.fraction, most[chosen], within
            )

    full = [limit for limit in limits if limit.weights @ fractions > limit.most - TIGHT]
    limited_by: list[str | None] = [None] * len(offers)
    for index in np.flatnonzero(fractions).tolist():
        own = {"size on offer": depth[index], "bet cap": strategy.caps.bet}
        names = [name for name, cap in own.items() if fractions[index] > cap - TIGHT]
        limited_by[index] = next(
            iter(names + [each.name for each in full if each.weights[index]]), None
        )
    return Sizes(fractions, limited_by, too_small)


def _limits(offers: Sequence[Offer], strategy: Strategy) -> list[Limit]:
    selections, everything = np.array([o.selection for o in offers]), np.ones(len(offers))
    limits = [
        Limit("selection cap", 1.0 * (selections == name), strategy.caps.selection)
        for name in np.unique(selections)
    ]
    limits += [
        Limit("event cap", everything, strategy.caps.event),
        Limit("reserve", everything, 1 - RESERVE),
    ]
    return [limit for limit in limits if limit.most < 1]


def _next_best(offers: Sequence[Offer], has_room: Bools, barred: Collection[int]) -> list[int]:
    """Return, for each selection, its best price that can take more."""
    rivals = defaultdict(list)
    for index, offer in enumerate(offers):
        if has_room[index] and index not in barred:
            rivals[offer.market_name, offer.members].append(index)
    return [max(same, key=lambda index: offers[index].quote.net_return) for same in rivals.values()]
