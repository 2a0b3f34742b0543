"""Taking a bookmaker's margin out of prices.

Arrays have a row for each runner and a column for each market. A method is a family of maps from
implied to fair probabilities with one parameter, which is 0 where the map changes nothing.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from betting.arrays import Floats
from betting.errors import FitError, InputError, choices

# Given the parameter, returns the probabilities and their slopes in it.
Family: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
BLOCK_MARKETS = 4096  # keeps the arrays in the CPU's cache
TOLERANCE = 1e-12


def devig(decimal_odds: ArrayLike, method: str = "power", winners: float = 1) -> Floats:
    """Return fair probabilities, in the shape given: (runners,) or (markets, runners).

    NaN pads a smaller market. A book that adds up to no more than `winners` is an arbitrage or
    is incomplete, and keeps its implied probabilities.
    """
    odds = np.asarray(decimal_odds, float)
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. {choices(method, METHODS)}")
    if odds.ndim not in (1, 2) or not odds.size or (odds <= 1).any() or winners <= 0:
        raise InputError("De-vigging needs decimal odds above 1, and some winners.")
    implied = np.nan_to_num(1 / np.atleast_2d(odds))
    blocks = np.array_split(implied, -(-len(implied) // BLOCK_MARKETS))
    fair = np.vstack([without_margin(block.T.copy(), winners, method).T for block in blocks])
    if (fair < 0).any():
        raise InputError(f"The {method} method makes a long shot negative here. Use power.")
    return np.where(np.isnan(odds), np.nan, fair.reshape(odds.shape))


def without_margin(implied: Floats, winners: float, method: str = "power") -> Floats:
    """Return probabilities that add up to `winners`, never raising one above its price's."""
    has_margin = implied.sum(0) > winners
    family = METHODS[method](implied, winners)
    parameter = np.zeros(implied.shape[1:])
    # Each sum falls ever more slowly, so Newton's method climbs to the root without passing it.
    for _ in range(200):
        fair, slope = family(parameter)
        excess = (fair.sum(0) - winners) * has_margin
        if np.abs(excess).max() < TOLERANCE * len(implied):
            return np.where(has_margin, fair, implied)
        parameter = parameter - excess / np.minimum(slope.sum(0), -1e-300)
    raise FitError(f"The {method} method did not converge on these prices. Check them.")


def _proportional(implied: Floats, winners: float) -> Family:
    return lambda cut: (implied * (1 - cut), -implied)


def _additive(implied: Floats, winners: float) -> Family:
    priced = 1.0 * (implied > 0)
    return lambda cut: (implied - cut * priced, -priced)


def _power(implied: Floats, winners: float) -> Family:
    """p = implied^k. Long shots give up the most, as they carry the most of a real margin."""
    log = np.log(implied + (implied == 0))

    def family(extra: Floats) -> tuple[Floats, Floats]:
        fair = implied * np.exp(extra * log)
        return fair, fair * log

    return family


def _odds_ratio(implied: Floats, winners: float) -> Family:
    """Every runner's odds against are multiplied by the same amount."""

    def family(extra: Floats) -> tuple[Floats, Floats]:
        divisor = 1 + extra * (1 - implied)
        return implied / divisor, -implied * (1 - implied) / divisor**2

    return family


def _shin(implied: Floats, winners: float) -> Family:
    """Shin (1993): (1 - z)p² + zp = implied² / their sum, for a share z of insiders' money.

    It is a model of one winner, so several are taken as equal shares of one.
    """
    right_side = implied**2 / (winners * np.maximum(implied.sum(0), 1e-300))

    def family(z: Floats) -> tuple[Floats, Floats]:
        root = np.sqrt(z * z + 4 * (1 - z) * right_side) + 1e-300
        share = 2 * right_side / (root + z)
        return winners * share, winners * share * (share - 1) / root

    return family


METHODS = {
    "power": _power,
    "proportional": _proportional,
    "additive": _additive,
    "shin": _shin,
    "odds-ratio": _odds_ratio,
}
