"""Format files to formats: rounds written out heat by heat, or a knockout grown to fit."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from betting.errors import InputError
from betting.records import documents
from betting.records.formats import MAX_FIELD, Fixture, Format, fixture, problems, seed_slot
from betting.records.heats import MAX_BEST_OF
from betting.records.rounds import round_key


def _odd(legs: int) -> int:
    if legs % 2 == 0:
        raise ValueError("a match needs an odd number of legs")
    return legs


BestOf = Annotated[int, Field(ge=1, le=MAX_BEST_OF), AfterValidator(_odd)]


class RoundTable(documents.Document):
    name: str
    best_of: BestOf = 1
    side: bool = False
    heats: list[Annotated[str, Field(pattern=r"^[^>]+->[^>]*$")]] = Field(min_length=1)


class KnockoutTable(documents.Document):
    seats: int = Field(MAX_FIELD, ge=2, le=MAX_FIELD)
    final: str = "final"
    bronze: bool = False
    best_of: dict[str, BestOf] = Field(default_factory=dict)


class FormatFile(documents.Document):
    description: str = ""
    qualifying: bool = False
    losers: Literal["by seed", "by place"] = "by place"
    rounds: list[RoundTable] = Field(default_factory=list)
    knockout: KnockoutTable | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.rounds) == bool(self.knockout):
            raise ValueError("a format needs either [[rounds]] or [knockout].")
        return self


def load_format(
    path: Path, field: int, best_of: int | Mapping[str, int] | None = None, bronze: bool = False
) -> Format:
    """Return the checked format for a field of this size, with an event's own changes."""
    file = documents.load(FormatFile, path)
    if file.knockout:
        fixtures = _knockout(file.knockout, field, bronze)
        side_rounds = {"bronze"}
    else:
        fixtures = [
            fixture(table.name, number, table.best_of, heat.partition("->")[::2])
            for table in file.rounds
            for number, heat in enumerate(table.heats, 1)
        ]
        side_rounds = {table.name for table in file.rounds if table.side}
    format_ = Format(
        name=path.stem,
        rounds=tuple(table.name for table in file.rounds)
        or tuple(dict.fromkeys(each.round for each in fixtures)),
        fixtures=tuple(fixtures),
        has_qualifying=file.qualifying,
        rank_losers_by_seed=file.losers == "by seed",
        side_rounds=frozenset(side_rounds),
    )
    format_ = _with_legs(format_, best_of or {})
    if faults := list(problems(format_)):
        raise InputError(f"{path}: {'; '.join(faults[:5])}. Correct the format.")
    return format_


def _with_legs(format_: Format, best_of: int | Mapping[str, int]) -> Format:
    if isinstance(best_of, int):
        legs = dict.fromkeys(format_.rounds, best_of)
    else:
        legs = {format_.stage(name, "best_of"): count for name, count in best_of.items()}
    fixtures = (replace(f, best_of=legs.get(f.round, f.best_of)) for f in format_.fixtures)
    return replace(format_, fixtures=tuple(fixtures))


def _knockout(table: KnockoutTable, field: int, bronze: bool) -> list[Fixture]:
    """Return the smallest seeded knockout that holds the field: 1 meets 2 no sooner than last."""
    seeded = min(field, table.seats)
    seeds = [1, 2]
    while len(seeds) < seeded:
        seeds = [seed for high in seeds for seed in (high, 2 * len(seeds) + 1 - high)]
    best_of = {round_key(name): legs for name, legs in table.best_of.items()}
    has_bronze = (bronze or table.bronze) and len(seeds) > 2
    fixtures = []

    def schedule(name: str, number: int, sources: list[str], targets: str) -> None:
        legs = best_of.get(round_key(name), 1)
        fixtures.append(fixture(name, number, legs, (" ".join(sources), targets)))

    slots = [seed_slot(seed) for seed in seeds]
    while (heats := len(slots) // 2) > 1:
        name = {2: "semifinal", 4: "quarterfinal"}.get(heats, f"1/{heats}")
        winners = [f"{name}-winner{number}" for number in range(1, heats + 1)]
        for index, winner in enumerate(winners):
            loser = f"bronze{index + 1}" if heats == 2 and has_bronze else ""
            schedule(name, index + 1, slots[2 * index : 2 * index + 2], f"{winner} {loser}")
        slots = winners
    if has_bronze:
        schedule("bronze", 1, ["bronze1", "bronze2"], "place3 place4")
    schedule(table.final, 1, slots, "place1 place2")

    # Seats past the limit stay empty however many enter, which is what gives top seeds byes.
    empty = {seed_slot(seed) for seed in seeds if seed > table.seats}
    for index, each in enumerate(fixtures):
        if empty.intersection(each.sources):
            fixtures[index] = replace(each, sources=each.sources[:1], targets=each.targets[:1])
    return fixtures
