"""Tournament formats: heats that take competitors from slots and send them on to others."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from betting.errors import InputError, choices
from betting.records.rounds import QUALIFYING, START, round_key

MAX_FIELD = 1024
MAX_HEAT = 16


def seed_slot(seed: int) -> str:
    """Return the slot of a seed, counted from 1."""
    return f"seed{seed}"


@dataclass(frozen=True)
class Fixture:
    """A scheduled heat. Its finishers go, in order, to `targets`; a lone competitor has a bye."""

    round: str
    number: int
    best_of: int
    sources: tuple[str, ...]
    targets: tuple[str, ...]


class Tier(NamedTuple):
    """Slots that follow each other in the classification: in seed order, or else level."""

    slots: tuple[str, ...]
    by_seed: bool = False


@dataclass(frozen=True)
class Format:
    """Fixtures in running order. `side_rounds` are repechages and races for lower places."""

    name: str
    rounds: tuple[str, ...]
    fixtures: tuple[Fixture, ...]
    has_qualifying: bool
    rank_losers_by_seed: bool
    side_rounds: frozenset[str]

    @cached_property
    def stages(self) -> list[str]:
        """What `--after` may name, in order."""
        return [START, *[QUALIFYING] * self.has_qualifying, *self.rounds]

    @cached_property
    def seats(self) -> list[str]:
        """The seeds' slots, in the order in which a draw lists them."""
        sources = (slot for fixture in self.fixtures for slot in fixture.sources)
        return [slot for slot in sources if re.fullmatch(r"seed\d+", slot)]

    def stage(self, typed: str, place: str) -> str:
        """Return this format's name for a stage. `place` says where it was typed."""
        for stage in self.stages:
            if round_key(stage) == round_key(typed):
                return stage
        hint = choices(typed, self.stages)
        raise InputError(f"{place}: {self.name} has no round {typed!r}. {hint}")

    def in_round(self, name: str) -> list[Fixture]:
        return [fixture for fixture in self.fixtures if fixture.round == name]

    def classification(self) -> list[Tier]:
        """Return the final order: the `place` slots, then the losers, latest round first."""
        ends = {
            slot: (-self.rounds.index(fixture.round), 0 if self.rank_losers_by_seed else place)
            for fixture in self.fixtures
            for place, slot in enumerate(fixture.targets)
        }
        for fixture in self.fixtures:
            for slot in fixture.sources:
                ends.pop(slot, None)
        places = sorted((slot for slot in ends if _place_number(slot)), key=_place_number)
        losers = sorted((slot for slot in ends if not _place_number(slot)), key=ends.__getitem__)
        return [Tier((slot,)) for slot in places] + [
            Tier(tuple(slots), self.rank_losers_by_seed) for _, slots in groupby(losers, ends.get)
        ]

    def with_byes(self, taken_seats: Collection[str]) -> "Format":
        """Return the format for a short field. An empty slot always finishes last."""
        filled, fixtures = set(taken_seats), []
        for fixture in self.fixtures:
            sources = tuple(slot for slot in fixture.sources if slot in filled)
            targets = fixture.targets[: len(sources)]
            filled.update(targets)
            if sources:
                fixtures.append(replace(fixture, sources=sources, targets=targets))
        return replace(self, fixtures=tuple(fixtures))

    def leading_to(self, slots: Iterable[str]) -> list[Fixture]:
        """Return the fixtures whose results bear on who ends up in `slots`."""
        needed, found = set(slots), []
        for fixture in reversed(self.fixtures):
            if needed.intersection(fixture.targets):
                needed.update(fixture.sources)
                found.append(fixture)
        return found


def fixture(round_name: str, number: int, best_of: int, slots: tuple[str, str]) -> Fixture:
    """Build a fixture from its source and target slots. Places with no target are eliminated."""
    sources, targets = slots[0].split(), slots[1].split()
    out = [f"{round_name} {number}: {place + 1}" for place in range(len(targets), len(sources))]
    return Fixture(round_name, number, best_of, tuple(sources), (*targets, *out))


def problems(format_: Format) -> Iterable[str]:
    """Yield what is wrong with a format: a slot not filled and used exactly once, or a cycle."""
    fixtures = format_.fixtures
    filled_in: Mapping[str, str] = {slot: f.round for f in fixtures for slot in f.targets}
    filled = Counter([*set(format_.seats), *(slot for f in fixtures for slot in f.targets)])
    used = Counter(slot for f in fixtures for slot in f.sources)
    for verb, uses in (("filled", filled), ("used", used)):
        yield from (f"slot {slot} is {verb} {n} times" for slot, n in uses.items() if n > 1)
    yield from (f"slot {slot} is never filled" for slot in used if slot not in filled)
    for slot in filled:
        is_end = bool(_place_number(slot)) or " " in slot
        if is_end == (slot in used):
            yield f"slot {slot} is {'final, yet used again' if is_end else 'never used'}"
    for each in fixtures:
        yield from _fixture_problems(each, filled_in, format_.rounds)
    places = [slot for slot in filled if _place_number(slot)]
    for prefix, slots in (("seed", format_.seats), ("place", places)):
        expected = {f"{prefix}{n + 1}" for n in range(max(len(set(slots)), 1))}
        yield from (f"slot {slot} is missing" for slot in sorted(expected.difference(slots)))
    if len({round_key(stage) for stage in format_.stages}) < len(format_.stages):
        yield "two rounds have the same name"
    if len(format_.seats) > MAX_FIELD:
        yield f"it seats more than the limit of {MAX_FIELD:,}"


def _fixture_problems(
    each: Fixture, filled_in: Mapping[str, str], rounds: tuple[str, ...]
) -> Iterable[str]:
    heat = f"{each.round} heat {each.number}"
    if not 1 <= len(each.sources) <= MAX_HEAT or len(each.targets) > len(each.sources):
        yield f"{heat} needs 1 to {MAX_HEAT} competitors, and no more targets than competitors"
    if each.best_of > 1 and len(each.sources) > 2:
        yield f"{heat} has more than two competitors, so it cannot be best of {each.best_of}"
    for slot in each.sources:
        if slot in filled_in and rounds.index(filled_in[slot]) >= rounds.index(each.round):
            yield f"{heat} needs slot {slot}, which no earlier round fills (a cycle)"


def _place_number(slot: str) -> int:
    match = re.fullmatch(r"place(\d+)", slot)
    return int(match[1]) if match else 0
