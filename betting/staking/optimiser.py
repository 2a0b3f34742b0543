"""The Kelly optimiser: the stakes that maximise expected log wealth over scenarios."""

from collections.abc import Sequence
from typing import NamedTuple

import daqp
import numpy as np

from betting.arrays import Floats
from betting.errors import FitError

MAX_STEPS = 200
CONVERGED_GAIN = 1e-15
DUST = 1e-9


class Limit(NamedTuple):
    """A constraint that `weights @ stakes` is at most `most`."""

    name: str
    weights: Floats
    most: float


def kelly_stakes(
    profit: Floats,
    chance: Floats,
    fraction: float,
    most: Floats,
    limits: Sequence[Limit],
    held_profit: Floats | None = None,
    start: Floats | None = None,
) -> Floats:
    """Return stakes from 0 to `most`, as shares of the bankroll, shape (bets,).

    `profit` is that of a unit stake, shape (scenarios, bets). Fractional Kelly is full Kelly on
    `fraction` of the bankroll, which bets already held count against. Each Newton step solves the
    quadratic model exactly within the limits, so bets not worth making come out as exactly 0.
    """
    stakes = np.zeros(profit.shape[1]) if start is None else start
    base = np.zeros(len(profit)) if held_profit is None else held_profit
    profit, base, chance = profit[chance > 0], base[chance > 0], chance[chance > 0]
    # Held bets that could already lose the whole fraction leave room for hedges alone.
    base = base + max(fraction, -(base + profit @ stakes).min() * (1 + 1e-6))
    weights = np.array([limit.weights for limit in limits], float).reshape(-1, len(stakes))
    ceilings = np.concatenate([most, [limit.most for limit in limits]])

    for _ in range(MAX_STEPS):
        returns = profit / (base + profit @ stakes)[:, None]
        gradient, scaled = chance @ returns, returns * np.sqrt(chance)[:, None]
        step = _newton_step(scaled.T @ scaled, gradient, stakes, weights, ceilings)
        change = returns @ step
        while (gain := gradient @ step) > CONVERGED_GAIN:
            if change.min() > -0.99 and chance @ np.log1p(change) >= 0.1 * gain:
                break
            step, change = step / 2, change / 2
        stakes = stakes + step
        if gain <= CONVERGED_GAIN:
            return np.where(stakes < DUST, 0.0, np.minimum(stakes, most))
    raise FitError("The stakes did not converge, so none are given. Check the prices for a slip.")


def _newton_step(
    curvature: Floats, gradient: Floats, stakes: Floats, weights: Floats, ceilings: Floats
) -> Floats:
    # Bets that pay alike make the curvature singular; damping a step does not move the optimum.
    size = np.sqrt(np.diag(curvature)) + 1e-9
    damped = curvature / np.outer(size, size) + 1e-8 * np.eye(len(size))
    scale = np.concatenate([size, np.ones(len(weights))])
    upper = (ceilings - np.concatenate([stakes, weights @ stakes])) * scale
    lower = np.concatenate([-stakes * size, np.full(len(weights), -1e30)])
    step, _, status, _ = daqp.solve(
        damped, -gradient / size, weights / size, upper, lower, primal_tol=1e-12, iter_limit=100_000
    )
    if status < 1:
        raise FitError(
            f"The stakes could not be found (solver status {status}), so none are given."
        )
    return np.asarray(step / size)
