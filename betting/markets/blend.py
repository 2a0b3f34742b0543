"""Pooling the model with the market, by reweighting simulated tournaments."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from betting.arrays import Floats
from betting.errors import FitError
from betting.markets.devig import crossing, power
from betting.markets.kinds import REST_OF_FIELD, Market
from betting.markets.offers import Offer
from betting.markets.scenarios import Scenarios

TINY = 1e-9
SLACK = 1e-4  # lets targets that contradict each other across markets be met half-way


class View(NamedTuple):
    """The market's probability of a selection, and the margin of the tightest book that has it."""

    probability: float
    margin: float


def market_views(offers: Sequence[Offer], model: Floats, others: Sequence[Offer]) -> list[View]:
    """Return the bookmakers' median de-vigged view of each offer.

    `others` are prices that cannot be taken. Those still current keep their share of their book.
    """
    books = defaultdict(list)
    for column, offer in enumerate(offers):
        books[offer.book].append(column)
    opinions = defaultdict(list)
    for book, columns in books.items():
        best = {
            offers[c].members: c
            for c in sorted(columns, key=lambda c: offers[c].quote.decimal_odds)
        }
        market = offers[columns[0]].market
        assert market is not None
        implied = np.array([1 / offers[c].quote.decimal_odds for c in best.values()])
        idle = [1 / o.quote.decimal_odds for o in others if o.book == book and o.is_current]
        # The unpriced join the book at the model's odds, so a part is never taken for the whole.
        room = _spread_rest(market, [i for m in best for i in m], model[list(best.values())].sum())
        fair = power(np.concatenate([implied, idle, room]), market.places)
        for members, probability in zip(best, fair.tolist(), strict=False):
            opinions[book[0], members].append((probability, implied.sum() / market.places - 1))
    views = (np.array(opinions[offer.market_name, offer.members]) for offer in offers)
    return [View(float(np.median(each[:, 0])), float(each[:, 1].min())) for each in views]


def blended(
    scenarios: Scenarios,
    offers: Sequence[Offer],
    views: Sequence[View],
    weight_at: Callable[[float], float],
) -> Scenarios:
    """Return the scenarios reweighted so that each priced selection has its pooled probability."""
    model = scenarios.probabilities()
    markets: dict[str, dict[int, int]] = defaultdict(dict)
    for column, offer in enumerate(offers):
        if offer.selection != REST_OF_FIELD and TINY < model[column] < 1 - TINY:
            markets[offer.market_name][offer.members[0]] = column
    columns, targets = [], []
    for priced in markets.values():
        chosen = list(priced.values())
        market = offers[chosen[0]].market
        assert market is not None
        fair = np.array([views[column].probability for column in chosen])
        weights = np.array([weight_at(views[column].margin) for column in chosen])
        columns += chosen
        targets += _pool(market, list(priced), model[chosen], fair, weights).tolist()
    if not columns:
        return scenarios
    chance = reweight(scenarios.chance, scenarios.payout[:, columns], np.array(targets))
    return Scenarios(scenarios.payout, chance)


def reweight(chance: Floats, payout: Floats, targets: Floats) -> Floats:
    """Return the chances nearest to these, in relative entropy, with the target mean payouts.

    They are chance * exp(payout @ tilt), and Newton's method finds the tilt from the convex dual.
    """
    ridge = SLACK * np.minimum(targets * (1 - targets), chance @ payout) + 1e-15

    def dual(tilt: Floats) -> tuple[float, Floats]:
        exponent = payout @ tilt
        weights = chance * np.exp(exponent - exponent.max())
        value = np.log(weights.sum()) + exponent.max() - tilt @ (targets - ridge * tilt / 2)
        return value, weights / weights.sum()

    tilt = np.zeros(len(targets))
    value, weights = dual(tilt)
    for _ in range(500):
        mean = weights @ payout
        gradient = mean - targets + ridge * tilt
        hessian = (payout.T * weights) @ payout - np.outer(mean, mean) + np.diag(ridge)
        step = -np.linalg.solve(hessian, gradient)
        if -gradient @ step < 1e-11:
            return weights
        while (trial := dual(tilt + step))[0] > value + 0.1 * gradient @ step + 1e-13:
            step /= 2
        tilt, (value, weights) = tilt + step, trial
    raise FitError("The prices could not be blended with the model. Check them for a slip.")


def _pool(
    market: Market, priced: list[int], model: Floats, fair: Floats, weights: Floats
) -> Floats:
    """Average in log-odds, then shift all alike so that the market has its number of winners."""
    model_rest, fair_rest = (_spread_rest(market, priced, each.sum()) for each in (model, fair))
    weight = np.append(weights, np.full(len(model_rest), weights.min()))
    pooled = weight * _logit(np.append(model, model_rest))
    pooled += (1 - weight) * _logit(np.append(fair, fair_rest))
    shift = crossing(lambda by: _logistic(pooled + by).sum() - market.places, -40, 40)
    return _logistic(pooled + shift)[: len(priced)]


def _spread_rest(market: Market, priced: Sequence[int], priced_total: float) -> Floats:
    """Return what the unpriced have left, as a few stand-in runners that are each short of sure."""
    unpriced = int(np.delete(market.is_possible, priced).sum())
    runners = min(unpriced, 2 * market.places - 1)
    return np.full(runners, np.clip((market.places - priced_total) / max(runners, 1), 0, 1 - TINY))


def _logit(probability: Floats) -> Floats:
    inside = np.clip(probability, TINY, 1 - TINY)
    return np.asarray(np.log(inside / (1 - inside)))


def _logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
