"""Sizing bets on a user's own probabilities."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from betting.arrays import Floats, Ints
from betting.records.kelly_files import KellyRow
from betting.staking.optimiser import Limit, kelly_stakes
from betting.staking.strategies import Strategy, check_bankroll, stake_of

MAX_EXACT_CELLS = 25_000_000  # outcomes times bets
SAMPLED_OUTCOMES = 100_000
SAMPLED_RESERVE = 0.01  # kept back, since a sample can miss the outcome in which everything loses


@dataclass(frozen=True)
class KellyBet:
    market: str
    selection: str
    probability: float
    odds: float
    edge: float
    fraction: float
    stake: float


@dataclass(frozen=True)
class KellyTicket:
    """`growth` is the expected log of the bankroll's growth, held bets included."""

    strategy: str
    bankroll: float
    bets: list[KellyBet]
    growth: float | None
    is_exact: bool


def size_own(rows: Sequence[KellyRow], strategy: Strategy, bankroll: float) -> KellyTicket:
    """Size all the rows at once. Only the strategy's fraction applies."""
    check_bankroll(bankroll)
    market, outcome, chances = _outcomes(rows)
    is_exact = prod(map(len, chances)) * len(rows) <= MAX_EXACT_CELLS
    happened, chance = _enumerate(chances) if is_exact else _sample(chances)
    wins = happened[:, market] == outcome
    odds, held, held_odds = np.array([(r.decimal_odds, r.held, r.held_odds) for r in rows]).T
    fee_columns, fee_limits, held_fees = _commission(rows, market, outcome)

    profit = np.hstack([wins * odds - 1, -1.0 * wins[:, fee_columns]])
    held_profit = (wins * held_odds - 1) @ held
    is_bet = np.arange(profit.shape[1]) < len(rows)
    free = max(0.0, 1 - held.sum() - SAMPLED_RESERVE * (not is_exact))
    solution = kelly_stakes(
        profit,
        chance,
        strategy.fraction,
        most=np.where(is_bet, free, odds.max() + held_odds.max()),
        limits=[Limit("bankroll", 1.0 * is_bet, free), *fee_limits],
        held_profit=held_profit,
        start=np.concatenate([np.zeros(len(rows)), held_fees]),
    )
    wealth = (1 + held_profit + profit @ solution)[chance > 0]
    growth = float(chance[chance > 0] @ np.log(wealth)) if wealth.min() > 0 else None
    bets = [_bet(row, f, bankroll) for row, f in zip(rows, solution.tolist(), strict=False)]
    return KellyTicket(strategy.name, bankroll, bets, growth, is_exact)


def _bet(row: KellyRow, fraction: float, bankroll: float) -> KellyBet:
    edge = row.probability * (1 + (row.decimal_odds - 1) * (1 - row.commission)) - 1
    stake = stake_of(fraction, bankroll)
    return KellyBet(
        row.market, row.selection, row.probability, row.decimal_odds, edge, fraction, stake
    )


def _outcomes(rows: Sequence[KellyRow]) -> tuple[Ints, Ints, list[Floats]]:
    """Return each row's market and outcome by number, and each market's chances of its outcomes."""
    markets: dict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        markets[row.market.casefold()][row.selection.casefold()] = row.probability
    chances = []
    for listed in markets.values():
        none_of_these = 1 - sum(listed.values())
        each = np.array([*listed.values(), *[none_of_these] * (none_of_these > 1e-12)])
        chances.append(each / each.sum())
    market = [list(markets).index(row.market.casefold()) for row in rows]
    outcome = [list(markets[r.market.casefold()]).index(r.selection.casefold()) for r in rows]
    return np.array(market), np.array(outcome), chances


def _enumerate(chances: list[Floats]) -> tuple[Ints, Floats]:
    """Return every combination of outcomes, shape (combinations, markets), and its chance."""
    happened, chance = np.zeros((1, 0), np.int16), np.ones(1)
    for each in chances:
        outcome = np.tile(np.arange(len(each), dtype=np.int16), len(chance))
        happened = np.column_stack([happened.repeat(len(each), axis=0), outcome])
        chance = np.outer(chance, each).ravel()
    return happened, chance


def _sample(chances: list[Floats]) -> tuple[Ints, Floats]:
    """Return a Latin hypercube of outcomes. None is more common in it than its chance allows."""
    rng, columns = np.random.default_rng(0), []
    for each in chances:
        counts = np.floor(each * SAMPLED_OUTCOMES + 1e-6).astype(int)
        outcomes = np.repeat(np.arange(len(each) + 1), [*counts, SAMPLED_OUTCOMES - counts.sum()])
        columns.append(rng.permutation(outcomes.astype(np.int16)))
    return np.column_stack(columns), np.full(SAMPLED_OUTCOMES, 1 / SAMPLED_OUTCOMES)


def _commission(
    rows: Sequence[KellyRow], market: Ints, outcome: Ints
) -> tuple[list[int], list[Limit], Floats]:
    """Charge commission on net winnings in a market; rows with one rate share an account.

    Each outcome's fee is a further variable, held at or above the rate times the net winnings.
    Returns the row whose win makes each fee due, those limits, and the fees on held bets alone.
    """
    odds, held, held_odds, rate = np.array(
        [(row.decimal_odds, row.held, row.held_odds, row.commission) for row in rows]
    ).T
    due = list(
        {(market[i], outcome[i], rate[i]): i for i in np.flatnonzero(rate).tolist()}.values()
    )
    limits, held_fees = [], []
    for fee, row in enumerate(due):
        charged = rate[row] * ((market == market[row]) & (rate == rate[row]))
        wins = outcome == outcome[row]
        on_held = charged @ (held * (wins * held_odds - 1))
        weights = np.concatenate([charged * (wins * odds - 1), -1.0 * (np.arange(len(due)) == fee)])
        limits.append(Limit("commission", weights, -on_held))
        held_fees.append(max(on_held, 0.0))
    return due, limits, np.array(held_fees)
