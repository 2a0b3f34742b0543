"""The log likelihood of results, given strengths of shape (entries, chains)."""

import jax.numpy as jnp
import numpy as np
from jax.nn import log_sigmoid, logsumexp

from betting.arrays import Array
from betting.ratings.design import Duels, Races
from betting.ratings.sites import rows

FAR = 1e4
LOG_TIME_STEP = 0.35
LOG_TIMES = np.arange(-12, 4, LOG_TIME_STEP, dtype=np.float32)


def best_of(gap: Array, duels: Duels) -> Array:
    """Return log p^won q^lost for each match, up to a constant, where p = logistic(gap).

    An unknown score sums over the legs that the loser may have won: p²(1 + 2q) for best of three.
    """
    log_p = log_sigmoid(gap)
    log_q = log_p - gap
    total = duels.won[:, None] * log_p + duels.lost[:, None] * log_q
    if not duels.unseen.size:
        return total
    hidden = sum(
        duels.unseen[:, legs, None] * jnp.exp((legs + 1) * log_q)
        for legs in range(duels.unseen.shape[1])
    )
    return total + jnp.log1p(hidden)


def plackett_luce(strength: Array, races: Races) -> Array:
    """Return the log chance of as much of each order as is known, summed, shape (chains,).

    `strength` has a row for each starter in `races.entry`.
    """
    total = jnp.zeros(strength.shape[-1])
    if races.leader.size:
        total += log_sigmoid(_lead(strength, races.leader, races.behind_leader)).sum((0, 1))
    if races.level.size:
        total += _all_ahead(_lead(strength, races.level, races.behind_level)).sum(0)
    return total


def _lead(strength: Array, ahead: Array, behind: Array) -> Array:
    chasers = logsumexp(rows(strength, behind, padding=-FAR), axis=1, keepdims=True)
    return rows(strength, ahead, padding=FAR) - chasers


def _all_ahead(lead: Array) -> Array:
    """Return the log chance that several all beat the rest, in any order.

    Plackett-Luce is a race of exponential clocks, so this is the integral over the rest's best
    time t of exp(-t) times the product of 1 - exp(-t exp(lead)). Equal steps in log t sum it well.
    """
    log_time = LOG_TIMES[:, None, None]
    log_rate = jnp.clip(log_time[..., None] + lead, -30, 4)
    all_home = jnp.log(-jnp.expm1(-jnp.exp(log_rate))).sum(2)
    return logsumexp(all_home + log_time - np.exp(log_time), axis=0) + np.log(LOG_TIME_STEP)
