"""From offers and simulated tournaments to a ticket."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from betting.arrays import Floats
from betting.brackets.simulator import Simulation
from betting.markets.blend import blended
from betting.markets.comparison import missing_results
from betting.markets.consensus import market_views
from betting.markets.reading import Offer, Skipped
from betting.markets.scenarios import Scenarios, scenarios_for
from betting.staking.sizing import size_offers
from betting.staking.strategies import Strategy, stake_of

FEW_WINS, NOISE_SIGMAS = 400, 3


@dataclass(frozen=True)
class Line:
    """A price beside our view of it. `probability` and `edge` are those that size the stake.

    Edges are after commission and fees, and `stake` includes any fee.
    """

    market: str
    selection: str
    bookmaker: str
    odds: float
    age_hours: float | None
    model_probability: float
    fair_odds: float | None
    model_edge: float
    market_probability: float
    model_weight: float
    probability: float
    edge: float
    fraction: float
    stake: float
    is_hedge: bool
    limited_by: str | None


@dataclass(frozen=True)
class Totals:
    """The whole ticket at its rounded stakes. `growth` is expected log growth."""

    stake: float = 0.0
    expected_profit: float = 0.0
    growth: float = 0.0
    chance_of_loss: float = 0.0


@dataclass(frozen=True)
class Ticket:
    """`comparison` has every price on offer, and `skipped` every quote that is not in `bets`."""

    comparison: list[Line]
    bets: list[Line]
    skipped: list[Skipped]
    totals: Totals
    warnings: list[str]


def write_ticket(
    simulation: Simulation,
    all_offers: Sequence[Offer],
    unrated: Sequence[str],
    strategy: Strategy,
    bankroll: float,
    before_start: bool,
) -> Ticket:
    """Size the offers jointly. Nothing is staked on the `unrated`, whom no result informs."""
    offers = [offer for offer in all_offers if not offer.problem and not offer.quote.is_lay]
    barred = [offer for offer in all_offers if offer.problem or offer.quote.is_lay]
    skipped = [offer.skipped(offer.problem or "lay prices are not sized") for offer in barred]
    if not offers:
        return Ticket([], [], skipped, Totals(), missing_results(barred, [], [], None))

    scenarios = scenarios_for(simulation, offers)
    model = scenarios.probabilities()
    views = market_views(offers, model, barred)
    if strategy.blend:
        scenarios = blended(scenarios, offers, views, strategy.blend.weight_at)
    if before_start:
        scenarios = _with_total_loss(scenarios, strategy.withdrawal_chance)
    odds = np.array([offer.quote.net_return for offer in offers])
    probability = scenarios.probabilities()
    edge = probability * odds - 1

    doubts = [_doubt(o, p, simulation.runs, unrated) for o, p in zip(offers, model, strict=True)]
    doubted = [index for index, doubt in enumerate(doubts) if doubt]
    fractions, limited_by, too_small = size_offers(offers, scenarios, doubted, strategy, bankroll)
    lines = [
        Line(
            market=offer.market_name,
            selection=offer.selection,
            bookmaker=offer.quote.bookmaker,
            odds=offer.quote.decimal_odds,
            age_hours=offer.age_hours,
            model_probability=float(model[i]),
            fair_odds=float(1 / model[i]) if model[i] else None,
            model_edge=float(model[i] * odds[i] - 1),
            market_probability=views[i].probability,
            model_weight=strategy.blend.weight_at(views[i].margin) if strategy.blend else 1.0,
            probability=float(probability[i]),
            edge=float(edge[i]),
            fraction=float(fractions[i]),
            stake=stake_of(fractions[i], bankroll),
            is_hedge=bool(fractions[i] and edge[i] <= 0),
            limited_by=limited_by[i],
        )
        for i, offer in enumerate(offers)
    ]
    skipped[:0] = [
        offers[i].skipped(doubts[i] or _no_stake(line, i in too_small))
        for i, line in enumerate(lines)
        if not line.stake
    ]
    bets = sorted((line for line in lines if line.stake), key=lambda line: -line.stake)
    stakes = np.array([line.stake for line in lines])
    totals = _totals(scenarios.profit(stakes * odds, stakes), scenarios.chance, stakes, bankroll)
    return Ticket(lines, bets, skipped, totals, missing_results(barred, offers, views, model))


def _with_total_loss(scenarios: Scenarios, chance: float) -> Scenarios:
    """Add an outcome in which every bet loses: the cautious way to allow for non-starters."""
    table = np.vstack([scenarios.table, np.zeros(scenarios.table.shape[1])])
    return Scenarios(table, np.append(scenarios.chance * (1 - chance), chance), scenarios.column)


def _doubt(offer: Offer, probability: float, runs: int, unrated: Sequence[str]) -> str:
    """Return why the model's opinion of an offer is not worth staking on, if it is not."""
    if any(name in unrated for name in (offer.selection, *offer.settled_by.rivals)):
        return "no results to rate by"
    wins, break_even = probability * runs, runs / offer.quote.net_return
    if wins < FEW_WINS and (not wins or 0 < wins - break_even < NOISE_SIGMAS * np.sqrt(wins)):
        return "too rare to tell an edge from noise: raise --runs"
    return ""


def _no_stake(line: Line, is_too_small: bool) -> str:
    if is_too_small:
        return "under the minimum stake"
    if line.edge > 0:
        return "other bets use the money better"
    return "no edge once blended with the market" if line.model_edge > 0 else "no edge"


def _totals(outcome: Floats, chance: Floats, stakes: Floats, bankroll: float) -> Totals:
    return Totals(
        stake=round(float(stakes.sum()), 2),
        expected_profit=float(chance @ outcome),
        growth=float(chance @ np.log1p(outcome / bankroll)),
        chance_of_loss=float(chance[outcome < -1e-9].sum()),
    )
