"""Counting how often each selection wins, draw by draw."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_

import numpy as np

from betting.arrays import Array, Ints
from betting.brackets.backends import Backend
from betting.brackets.simulator import Simulation
from betting.brackets.tournaments import Tournaments
from betting.markets.kinds import Market

# Up to 32 selections, a tournament's winners are the bits of one word. Eight words then hold 32
# counters of a byte each, which are all advanced by eight additions, with no scattered writes.
WORD_BITS = 32
SHIFTS = np.arange(8, dtype=np.uint32)[:, None]
LOW_BIT_OF_EACH_BYTE = np.uint32(0x01010101)
LOT_STEPS = 2**20


def counter(
    simulation: Simulation, markets: Sequence[Market], backend: Backend | None = None
) -> Callable[[], list[Ints]]:
    """Compile, and return the function that gives each market's wins, shape (selections, draws)."""
    backend = backend or simulation.backend
    sizes = [len(market.selections) for market in markets]

    def start(lanes: int) -> list[Array]:
        return [
            backend.xp.zeros((8, lanes), np.uint32)
            if size <= WORD_BITS
            else backend.xp.zeros((size, lanes), np.uint8)
            for size in sizes
        ]

    def add(totals: list[Array], tournaments: Tournaments, counted: Array) -> list[Array]:
        pairs = zip(totals, markets, strict=True)
        return [_add(backend, total, market, tournaments, counted) for total, market in pairs]

    run = simulation.folder(backend, start, add)

    def count() -> list[Ints]:
        wins = [np.zeros((size, simulation.lanes), np.int32) for size in sizes]
        for lanes, totals in run():
            for market_wins, total in zip(wins, totals, strict=True):
                block = market_wins[:, lanes[0] : lanes[-1] + 1]
                block += _unpacked(total)[: len(block), : block.shape[1]]
        return [simulation.by_draw(each) for each in wins]

    return count


def _add(
    backend: Backend, total: Array, market: Market, tournaments: Tournaments, counted: Array
) -> Array:
    xp = backend.xp
    winners, shares = market.settle(tournaments)
    if len(market.selections) > WORD_BITS:
        paid = counted if shares is None else counted & _by_lot(tournaments, shares)
        return backend.add_at(total, (winners, xp.arange(len(counted))), paid.astype(np.uint8))
    bits = np.uint32(1) << winners.astype(np.uint32)
    if shares is not None:
        bits *= _by_lot(tournaments, shares)
    word = backend.keep(reduce(or_, bits) * counted)
    return total + (word >> SHIFTS & LOW_BIT_OF_EACH_BYTE)


def _by_lot(tournaments: Tournaments, shares: Array) -> Array:
    """Turn shares into whole wins with the same mean and total, so that counts stay binomial."""
    xp = tournaments.xp
    ends = xp.cumsum(xp.round(shares * LOT_STEPS).astype(np.int32), axis=0)
    passed = (ends + (tournaments.lot() * LOT_STEPS).astype(np.int32)) // LOT_STEPS
    return tournaments.keep(xp.diff(passed, axis=0, prepend=0) > 0)


def _unpacked(total: Array) -> Array:
    if total.dtype == np.uint8:
        return total
    return np.concatenate([(total >> shift).astype(np.uint8) for shift in (0, 8, 16, 24)])
