"""Running real results through a format, which also checks them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from betting.records.formats import Fixture, Format
from betting.records.heats import Heat, Status


@dataclass
class Tie:
    """Competitors who fill some of a fixture's targets in an order that the results leave open."""

    fixture: Fixture
    slots: list[str]
    names: list[str]
    is_dead_heat: bool


@dataclass
class Replay:
    """What the results fix: who is in which slot, and the heat that each fixture became."""

    known: dict[str, str]
    ridden: dict[Fixture, Heat] = field(default_factory=dict)
    ties: dict[str, Tie] = field(default_factory=dict)  # by each of the tie's open slots

    def candidates(self, slot: str) -> list[str]:
        if slot in self.known:
            return [self.known[slot]]
        return self.ties[slot].names if slot in self.ties else []

    def describe(self, fixture: Fixture) -> str:
        return " v ".join(" or ".join(self.candidates(slot)) or "?" for slot in fixture.sources)

    def place(self, slot: str, name: str) -> None:
        """Record who is in a slot, and whatever that settles of a tie."""
        self.known[slot] = name
        if tie := self.ties.pop(slot, None):
            tie.slots.remove(slot)
            tie.names.remove(name)
            if len(tie.slots) == 1:
                self.place(tie.slots[0], tie.names[0])


def replay(format_: Format, seeds: Mapping[str, str], heats: Sequence[Heat]) -> Replay:
    """Match heats to fixtures by who rode them. A heat that fits none is an error."""
    state = Replay(dict(seeds))
    for round_name in format_.rounds:
        fixtures = format_.in_round(round_name)
        open_to: dict[str, list[Fixture]] = {}
        for fixture in fixtures:
            for name in {name for slot in fixture.sources for name in state.candidates(slot)}:
                open_to.setdefault(name, []).append(fixture)
        for heat in (heat for heat in heats if heat.round == round_name):
            _ride(state, heat, open_to.get(heat.competitors[0], []))
        for bye in (f for f in fixtures if len(f.sources) == 1 and f.sources[0] in state.known):
            state.known[bye.targets[0]] = state.known[bye.sources[0]]
    return state


def _ride(state: Replay, heat: Heat, fixtures: list[Fixture]) -> None:
    # Heat numbers are often unofficial, so they only choose among fixtures that all fit.
    for fixture in sorted(fixtures, key=lambda each: str(each.number) != heat.label):
        seating = _seat(state, fixture.sources, heat.competitors)
        if seating is not None and fixture not in state.ridden:
            for slot, name in zip(fixture.sources, seating, strict=True):
                state.place(slot, name)
            state.ridden[fixture] = heat
            if not heat.is_live:
                _send_on(state, fixture, heat)
            return
    raise heat.error(
        f"{' v '.join(heat.competitors)} in the {heat.round} {_misfit(state, heat, fixtures)}"
    )


def _seat(state: Replay, slots: Sequence[str], names: Sequence[str]) -> list[str] | None:
    """Return the names in the order of the slots that they can fill, if they fill them all."""
    if len(slots) != len(names):
        return None
    left, seating = list(names), []
    for slot in slots:  # two slots have the same candidates or none in common, so greed is safe
        name = next((name for name in state.candidates(slot) if name in left), None)
        if name is None:
            return None
        left.remove(name)
        seating.append(name)
    return seating


def _send_on(state: Replay, fixture: Fixture, heat: Heat) -> None:
    targets = iter(fixture.targets)
    for level in heat.order():
        names = sorted(finish.competitor for finish in level)
        slots = [next(targets) for _ in names]
        if len(names) == 1:
            state.known[slots[0]] = names[0]
        else:
            is_dead_heat = any(finish.status == Status.DEAD_HEAT for finish in level)
            state.ties.update(dict.fromkeys(slots, Tie(fixture, slots, names, is_dead_heat)))


def _misfit(state: Replay, heat: Heat, fixtures: list[Fixture]) -> str:
    name = heat.competitors[0]
    if not fixtures:
        return (
            f"does not fit the bracket: the results so far do not put {name} in that round. "
            "Enter the earlier heats first, or correct them."
        )
    if all(fixture in state.ridden for fixture in fixtures):
        return f"is {name}'s second result in that round. Remove one."
    return (
        f"does not fit the bracket, which has {state.describe(fixtures[0])}. Correct the result "
        "(a non-starter has the status DNS), the earlier heats, or the event's seeding or draw."
    )
