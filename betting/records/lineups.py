"""Who is entered for an event, and where they are drawn."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from betting.errors import InputError
from betting.records.format_files import load_format
from betting.records.formats import MAX_FIELD, Format
from betting.records.heats import Heat
from betting.records.names import Roster, name_key
from betting.records.rounds import round_key

BYES = ("", "bye", "-")


def first_round_starters(
    own: Sequence[Heat], format_path: Path, aliases: Mapping[str, str]
) -> list[str]:
    """Return those who rode an event's first round, in an order that says nothing of the result."""
    everyone = {name for heat in own for name in heat.competitors}
    first = round_key(load_format(format_path, len(everyone)).stages[1])
    starters = {name for heat in own if round_key(heat.round) == first for name in heat.competitors}
    aliased = Roster(aliases.values(), aliases)
    return sorted({aliased.exact(name) or name for name in starters}, key=name_key)


def check_entrants(names: Sequence[str], event: str, path: Path) -> None:
    if not 2 <= len(names) <= MAX_FIELD:
        raise InputError(
            f"{path}: an event needs 2 to {MAX_FIELD:,} entrants, and this has {len(names):,}. "
            f"List them in `entrants`, or add the first round of {event!r} to the results."
        )
    uses = Counter(map(name_key, names))
    if twice := [name for name in names if uses[name_key(name)] > 1]:
        raise InputError(f"{path}: {twice[-1]} is entered twice. Remove one, or tell them apart.")


def given_draw(
    lines: Sequence[str], entrants: Sequence[str], format_: Format, roster: Roster, path: Path
) -> dict[str, str]:
    """Return who is in each seat, from a draw that lists the seats in order."""
    if len(lines) != len(format_.seats):
        raise InputError(
            f"{path}: the draw has {len(lines)} lines, but {format_.name} needs "
            f'{len(format_.seats)}. Write "bye" for each empty one.'
        )
    draw = {
        seat: roster.resolve(name, f"{path}, draw")
        for seat, name in zip(format_.seats, lines, strict=True)
        if name.casefold() not in BYES
    }
    drawn = Counter(draw.values())
    for name in entrants:
        if drawn[name] != 1:
            raise InputError(f"{path}: {name} is in the draw {drawn[name]} times. Make it once.")
    return draw


def draw_as_ridden(own: Sequence[Heat], format_: Format, path: Path) -> dict[str, str]:
    """Return the draw that numbered first-round heats imply. It tells nothing of who won."""
    heats = [heat for heat in own if heat.round == format_.rounds[0]]
    fixtures = {str(each.number): each for each in format_.in_round(format_.rounds[0])}
    draw = {
        seat: name
        for heat in heats
        if heat.label in fixtures
        for seat, name in zip(fixtures[heat.label].sources, sorted(heat.competitors), strict=False)
    }
    if set(draw.values()) != {name for heat in own for name in heat.competitors}:
        raise InputError(
            f"{path}: the draw does not follow from the results. Give `draw` or `entrants`, or "
            f"number the {format_.rounds[0]} heats from 1 to {len(fixtures)}."
        )
    return draw
