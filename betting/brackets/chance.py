"""Random numbers as a hash of (seed, tournament, stream).

They do not depend on the back end, the number of cores or the markets asked for, and cost a
fraction of a general generator. The multipliers are those of MurmurHash3's finaliser.
"""

from math import log

import numpy as np

from betting.arrays import Array

FIRST, SECOND, GOLDEN = np.uint32(0x85EBCA6B), np.uint32(0xC2B2AE35), np.uint32(0x9E3779B9)
ONE_AS_BITS = 127 << 23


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


def logistic(keys: Array, streams: Array) -> Array:
    """Return standard logistic variates, each to within 0.001, shape (streams, tournaments).

    A float's bits are nearly its logarithm, and a cubic in the mantissa makes up the rest. An
    exact logarithm would take a third of the whole simulation.
    """
    share = uniform(keys, streams)
    bits = (share / (1 - share)).view(np.int32) - ONE_AS_BITS
    mantissa = (bits & 2**23 - 1).astype(np.float32) * 2.0**-23
    bulge = mantissa * (1 - mantissa) * (0.29310 - 0.11030 * mantissa)
    return bits.astype(np.float32) * (log(2) * 2.0**-23) + bulge


def _mix(bits: Array) -> Array:
    bits = (bits ^ (bits >> 16)) * FIRST
    bits = (bits ^ (bits >> 13)) * SECOND
    return bits ^ (bits >> 16)
