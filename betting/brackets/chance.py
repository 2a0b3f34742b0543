"""Random numbers as a hash of (seed, tournament, stream).

They do not depend on the back end, the number of cores or the markets asked for, and cost a
fraction of a general generator. The multipliers are those of MurmurHash3's finaliser.
"""

from types import ModuleType

import numpy as np

from betting.arrays import Array

FIRST, SECOND, GOLDEN = np.uint32(0x85EBCA6B), np.uint32(0xC2B2AE35), np.uint32(0x9E3779B9)


def seed_words(seed: int) -> Array:
    return np.random.SeedSequence(seed).generate_state(2)


def tournament_keys(words: Array, tournaments: Array) -> Array:
    """Return a distinct, well-mixed key for each tournament's uint32 number."""
    return _mix(_mix(tournaments ^ words[0]) + words[1])


def uniform(keys: Array, streams: Array) -> Array:
    """Return float32 uniforms strictly between 0 and 1, shape (streams, tournaments)."""
    bits = (keys ^ _mix((streams.astype(np.uint32) + 1) * GOLDEN)[:, None]) * FIRST
    bits ^= bits >> 15
    bits *= SECOND
    return ((bits >> 9).view(np.int32).astype(np.float32) + 0.5) * 2.0**-23


def logistic(xp: ModuleType, keys: Array, streams: Array) -> Array:
    """Return standard logistic variates, shape (streams, tournaments)."""
    share = uniform(keys, streams)
    return xp.log(share / (1 - share))


def _mix(bits: Array) -> Array:
    bits = (bits ^ (bits >> 16)) * FIRST
    bits = (bits ^ (bits >> 13)) * SECOND
    return bits ^ (bits >> 16)
