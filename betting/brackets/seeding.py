"""Who starts, and in which seat."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from betting.records.formats import seed_slot
from betting.records.heats import Heat
from betting.records.moments import Moment


class Seeding(NamedTuple):
    """`slots` maps seed slots to starters. It is empty while qualifying is still to decide them."""

    starters: tuple[str, ...]
    slots: dict[str, str]
    basis: str


def seeding_at(
    moment: Moment, withdrawn: Collection[str], ranking: Sequence[str] | None
) -> Seeding:
    """Return the seeding from the draw, qualifying, the entry list or `ranking`, in that order.

    With no `ranking`, a qualifying round that is still open is left to be simulated.
    """
    event = moment.event
    table = next((heat for heat in moment.heats if heat.is_qualifying), None)
    under_way = any(not heat.is_qualifying for heat in moment.heats)
    rode = {name for heat in moment.heats for name in heat.competitors}
    # Once heats are ridden, a new withdrawal leaves the seeding alone and gives walkovers.
    absent = (event.withdrawn | set(() if under_way else withdrawn)) - rode
    if table:
        absent |= {finish.competitor for finish in table.finishes if finish.status.unplaced}
    starters = tuple(name for name in event.entrants if name not in absent)

    if event.draw:
        drawn = {seat: name for seat, name in event.draw.items() if name not in absent}
        return Seeding(starters, drawn, "the draw")
    if table and (under_way or set(starters) <= set(table.competitors)):
        return _in_order(_qualifiers(table), "qualifying")
    if event.format.has_qualifying and ranking is None and not under_way:
        return Seeding(starters, {}, "simulated qualifying")
    if table:
        waiting = [name for name in starters if name not in table.competitors]
        raise table.error(
            f"qualifying has no result for {', '.join(waiting[:5])}, and only a model of times "
            "can simulate the rest. Enter their results, or list them as `withdrawn`."
        )
    if event.is_seeded or ranking is None:
        return _in_order(starters, "the order of entrants")
    return _in_order([name for name in ranking if name in starters], "rating")


def _in_order(names: Sequence[str], basis: str) -> Seeding:
    return Seeding(tuple(names), {seed_slot(n): name for n, name in enumerate(names, 1)}, basis)


def _qualifiers(table: Heat) -> list[str]:
    finishers = [f for level in table.order() for f in level if not f.status.unplaced]
    if any(f.place is None for f in finishers) and any(f.time is None for f in finishers):
        raise table.error(
            "this qualifying has riders with no place and riders with no time, so its order is "
            "unknown. Give everyone a place."
        )
    return [finish.competitor for finish in finishers]
