"""A tournament at a moment: what is settled, and the races that are left."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

import numpy as np

from betting.arrays import Bools
from betting.brackets.replay import Replay, replay
from betting.brackets.seeding import Seeding
from betting.errors import InputError
from betting.records.formats import Fixture, Format, Tier, seed_slot
from betting.records.heats import Heat
from betting.records.moments import Moment


@dataclass(frozen=True)
class Race:
    """Something to simulate: a fixture, the rest of a live match, or the order within a tie."""

    fixture: Fixture
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    legs_won: tuple[int, ...] = (0, 0)
    by_lot: bool = False


@dataclass(frozen=True)
class Bracket:
    """Competitors are numbered by their position in `entrants`. `format` has its byes applied."""

    format: Format
    entrants: tuple[str, ...]
    starters: tuple[int, ...]
    withdrawn: frozenset[int]
    seed_slots: tuple[str, ...]
    known: Mapping[str, int]
    races: tuple[Race, ...]
    ridden: Mapping[Fixture, Heat]

    @property
    def is_seeded(self) -> bool:
        return self.seed_slots[0] in self.known

    @cached_property
    def coming(self) -> list[Race]:
        """The heats that can be ridden next, since everyone in them is known."""
        return [
            race
            for race in self.races
            if race.sources == race.fixture.sources
            and len(race.sources) > 1
            and all(slot in self.known for slot in race.sources)
        ]

    @cached_property
    def tiers(self) -> list[Tier]:
        """The whole final classification, down to those who miss the cut."""
        seed_of = {self.known.get(slot): seed for seed, slot in enumerate(self.seed_slots)}
        tiers = []
        for tier in self.format.classification():
            if tier.by_seed and all(slot in self.known for slot in tier.slots):
                ordered = sorted(tier.slots, key=lambda slot: seed_of[self.known[slot]])
                tiers += [Tier((slot,)) for slot in ordered]
            else:
                tiers.append(tier)
        seated = set(self.format.seats)
        return tiers + [Tier((slot,)) for slot in self.seed_slots if slot not in seated]

    def last_completed(self, stage: str) -> str:
        """Return this stage if it is over, and otherwise the one before it."""
        stages = self.format.stages
        is_open = any(
            race.fixture.round == stage and race.sources == race.fixture.sources
            for race in self.races
        )
        return stages[max(0, stages.index(stage) - (is_open or not self.is_seeded))]

    def names(self, slots: Collection[str]) -> list[str]:
        return [self.entrants[self.known[slot]] for slot in slots]

    def can_fill(self, slots: Collection[str]) -> Bools:
        """Tell, for each entrant, whether they might end up in one of these slots."""
        return self._flags(reduce(or_, (self._candidates[slot] for slot in slots), 0))

    def must_fill(self, slots: Collection[str]) -> Bools:
        """Tell, for each entrant, whether every way forward takes them through these slots."""
        elsewhere = self._spread(barred=set(slots))
        ends = reduce(or_, (elsewhere[slot] for tier in self.tiers for slot in tier.slots), 0)
        passed = sum({1 << self.known[slot] for slot in slots if slot in self.known})
        return self.can_fill(slots) & ~self._flags(ends & ~passed)

    @cached_property
    def _candidates(self) -> dict[str, int]:
        return self._spread(barred=set())

    def _spread(self, barred: set[str]) -> dict[str, int]:
        """Return who might be in each slot, as bits, without passing through a barred one."""
        gone = sum(1 << rider for rider in self.withdrawn)
        bits = dict.fromkeys(self.seed_slots, sum(1 << rider for rider in self.starters))
        bits |= {slot: 1 << rider for slot, rider in self.known.items()}
        bits |= dict.fromkeys(barred.intersection(bits), 0)
        for race in self.races:
            inputs = [bits[slot] for slot in race.sources]
            everyone = reduce(or_, inputs)
            # The withdrawn finish last, so they take at least and at most so many places.
            at_least = sum(bool(each) and not each & ~gone for each in inputs)
            at_most = min(sum(bool(each & gone) for each in inputs), (everyone & gone).bit_count())
            for from_last, slot in enumerate(reversed(race.targets)):
                allowed = (~gone if from_last >= at_least else 0) | (
                    gone if from_last < at_most else 0
                )
                bits[slot] = 0 if slot in barred else everyone & allowed
        return bits

    def _flags(self, bits: int) -> Bools:
        return np.array([bits >> rider & 1 for rider in range(len(self.entrants))], bool)


def bracket_at(moment: Moment, seeding: Seeding, withdrawn: Collection[str] = ()) -> Bracket:
    """Return the bracket with the moment's results in place."""
    event = moment.event
    gone = event.withdrawn.union(withdrawn)
    if len(seeding.starters) < 2 or gone.issuperset(seeding.starters):
        raise InputError(f"{event.path}: fewer than two entrants are left to race.")
    simulated = [seed_slot(seed + 1) for seed in range(len(seeding.starters))]
    seed_slots = sorted(seeding.slots, key=lambda slot: (len(slot), slot)) or simulated
    format_ = event.format.with_byes(seed_slots)
    state = replay(format_, seeding.slots, moment.heats)
    races = _races_left(format_, state)
    number = {name: position for position, name in enumerate(event.entrants)}
    return Bracket(
        format=format_,
        entrants=event.entrants,
        starters=tuple(number[name] for name in seeding.starters),
        withdrawn=frozenset(number[name] for name in gone),
        seed_slots=tuple(seed_slots),
        known={slot: number[name] for slot, name in state.known.items()},
        races=tuple(races),
        ridden=state.ridden,
    )


def lone_match(pair: tuple[str, str], best_of: int) -> Bracket:
    """Return a bracket that is just one match."""
    seeds = (seed_slot(1), seed_slot(2))
    match = Fixture("final", 1, best_of, seeds, ("place1", "place2"))
    format_ = Format("match", (match.round,), (match,), False, False, frozenset())
    known, race = {seeds[0]: 0, seeds[1]: 1}, Race(match, seeds, match.targets)
    return Bracket(format_, pair, (0, 1), frozenset(), seeds, known, (race,), {})


def _races_left(format_: Format, state: Replay) -> list[Race]:
    """Return the races in running order. Those in a tie are given known slots to start from."""
    races = []
    for fixture in format_.fixtures:
        heat = state.ridden.get(fixture)
        if heat is None and fixture.targets[0] not in state.known:
            races.append(Race(fixture, fixture.sources, fixture.targets))
        elif heat and heat.is_live:
            legs = tuple(heat.legs[state.known[slot]] for slot in fixture.sources)
            races.append(Race(fixture, fixture.sources, fixture.targets, legs))
        for slot in fixture.targets:
            if (tie := state.ties.get(slot)) and tie.slots[0] == slot:
                sources = tuple(f"{open_slot} (tied)" for open_slot in tie.slots)
                state.known.update(zip(sources, tie.names, strict=True))
                races.append(Race(fixture, sources, tuple(tie.slots), by_lot=tie.is_dead_heat))
    return races
