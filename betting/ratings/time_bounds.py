"""What a qualifying table says about the times that it leaves out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from betting.records.heats import Finish

Bounds: TypeAlias = tuple[float | None, float | None]
OPEN_END_SECONDS = 3.0  # stands in for a missing bound
NARROWEST_SECONDS = 0.001
TYPICAL_GAP_SECONDS = 0.05


class Run(NamedTuple):
    """Untimed competitors whose times lie, in this order, from `anchor` to `anchor + span`.

    `guesses` are plausible times for them, as shares of the span.
    """

    competitors: list[str]
    anchor: float
    span: float
    guesses: list[float]


def bounded_runs(finishes: Sequence[Finish], unlisted: Iterable[str]) -> list[Run]:
    """Return the bounds on the untimed. `unlisted` raced later, but the table omits them."""
    ranked = sorted(((f.place, f) for f in finishes if f.place), key=lambda pair: pair[0])
    times = [(place, finish.time) for place, finish in ranked if finish.time is not None]
    unplaced = [finish.time for finish in finishes if finish.time and not finish.place]
    sharing = Counter(place for place, _ in ranked)
    # Whoever has no place, or no row, must be slower than the unbroken top of the table.
    first_gap = next(p for p in count(1) if sum(place <= p for place, _ in ranked) < p)

    def bounds(place: int) -> Bounds:
        faster = [time for other, time in times if other < place]
        slower = [time for other, time in times if other > place] + unplaced * (place < first_gap)
        return max(faster, default=None), min(slower, default=None)

    between: dict[Bounds, list[str]] = defaultdict(list)
    groups: list[tuple[list[str], Bounds]] = [
        ([name], (bounds(first_gap)[0], None)) for name in unlisted
    ]
    for place, finish in ranked:
        if finish.time is None and sharing[place] == 1:
            between[bounds(place)].append(finish.competitor)
        elif finish.time is None:
            groups.append(([finish.competitor], bounds(place)))
    groups += [(names, limits) for limits, names in between.items()]
    typical = min((finish.time for finish in finishes if finish.time), default=0.0)
    return sorted(run for names, limits in groups for run in _run(names, *limits, typical))


def _run(names: list[str], faster: float | None, slower: float | None, typical: float) -> list[Run]:
    steps = range(1, len(names) + 1)
    gap = min(TYPICAL_GAP_SECONDS / OPEN_END_SECONDS, 0.2 / len(names))
    if faster is not None and slower is not None:
        span = max(slower - faster, NARROWEST_SECONDS)
        return [Run(names, faster, span, [step / (len(names) + 1) for step in steps])]
    if faster is not None:
        return [Run(names, faster, OPEN_END_SECONDS, [step * gap for step in steps])]
    if slower is not None:
        return [Run(names[::-1], slower, -OPEN_END_SECONDS, [step * gap for step in steps])]
    if len(names) > 1:  # only the order is known
        guesses = [0.5 + (step - len(names) / 2) * gap / 2 for step in steps]
        return [Run(names, typical - OPEN_END_SECONDS, 2 * OPEN_END_SECONDS, guesses)]
    return []
