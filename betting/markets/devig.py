"""Taking a bookmaker's margin out of prices."""

from collections.abc import Callable

import numpy as np

from betting.arrays import Floats


def power(implied: Floats, winners: float) -> Floats:
    """Return implied^k adding up to `winners`, where k >= 1 so that no probability is raised.

    Long shots give up proportionally more, as they carry more of a real book's margin.
    """
    if implied.sum() <= winners:
        return implied
    log_exponent = crossing(lambda log_k: winners - (implied ** np.exp(log_k)).sum(), 0, 30)
    return np.asarray(implied ** np.exp(log_exponent))


def crossing(rising: Callable[[float], float], low: float, high: float) -> float:
    """Return where a rising function passes zero. SciPy takes longer to import than we run."""
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return high
