import csv

import pytest

from betting import InputError
from betting.records.documents import locate
from betting.records.format_files import load_format
from tests.support import write


def bundled(name, field, **changes):
    return load_format(locate("format", name), field, **changes)


def test_the_olympic_sprint_is_the_ucis_table(reference):
    with reference("record/olympic-sprint-bracket.csv").open() as file:
        table = list(csv.DictReader(file))
    fixtures = bundled("olympic-sprint", 24).fixtures
    for row, fixture in zip(table, fixtures, strict=True):
        assert (row["round"], int(row["best_of"])) == (fixture.round, fixture.best_of)
        assert " ".join(fixture.sources) == row["from"]
        assert " ".join(fixture.targets).startswith(row["to"])


def test_the_worlds_give_the_top_four_byes():
    worlds = bundled("worlds-sprint", 35)
    first = [set(fixture.sources) for fixture in worlds.in_round("1/16")]
    assert sorted(min(heat) for heat in first if len(heat) == 1) == [
        f"seed{n}" for n in range(1, 5)
    ]
    assert all({f"seed{n}", f"seed{33 - n}"} in first for n in range(5, 17))
    assert [worlds.in_round(name)[0].best_of for name in worlds.rounds] == [1, 1, 3, 3, 3, 3]


@pytest.mark.parametrize(
    ("name", "field"),
    [("knockout", n) for n in (2, 3, 5, 100, 1024)]
    + [
        (name, n)
        for name in ("olympic-sprint", "worlds-sprint", "olympic-keirin")
        for n in (2, 7, 23)
    ],
)
def test_everyone_in_a_short_field_is_classified_once(name, field):
    short = bundled(name, field).with_byes([f"seed{n + 1}" for n in range(field)])
    slots = [slot for tier in short.classification() for slot in tier.slots]
    assert len(set(slots)) == len(slots) == field
    assert slots[0] == "place1"


def test_an_event_sets_legs_by_round():
    knockout = bundled("knockout", 8, best_of={"Semi-final": 3, "final": 5})
    assert [knockout.in_round(name)[0].best_of for name in knockout.rounds] == [1, 3, 5]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("seed1 seed2 -> a a", "a seed3 -> place1", "slot a is filled 2 times"),
        ("seed1 seed2 -> a", "a seed1 -> place1", "slot seed1 is used 2 times"),
        ("seed1 seed2 -> a", "b seed3 -> place1", "slot b is never filled"),
        ("seed1 seed2 -> a b", "a seed3 -> place1", "slot b is never used"),
        ("seed1 b -> a", "a seed2 -> place1 b", "a cycle"),
        ("seed1 seed2 -> a", "a seed4 -> place1", "slot seed3 is missing"),
        ("seed1 seed2 -> a", "a seed3 ->", "slot place1 is missing"),
    ],
)
def test_a_broken_format_is_refused(first, second, message):
    rounds = {"one": first, "two": second}
    text = "".join(f'[[rounds]]\nname = "{n}"\nheats = ["{heat}"]\n' for n, heat in rounds.items())
    with pytest.raises(InputError, match=message):
        load_format(write("format.toml", text), 3)
