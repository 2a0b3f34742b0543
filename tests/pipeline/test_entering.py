from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import betting
from benchmarks.worlds import riders
from tests.support import draws, event, write

NOW = datetime(2027, 3, 6, 14, tzinfo=UTC)


def add(path, *order, now=NOW, **options):
    return betting.add_result(path, order, now=now, **options)


def coming(path):
    heats = betting.next_heats(path, draws=draws([0, 0, 0, 0]), runs=100).heats
    return [(heat.competitors, heat.legs_won) for heat in heats]


def test_an_event_from_qualifying_to_a_live_final_and_back():
    path = event(4, "worlds-sprint")
    add(path, "Dee=9.9", "Cat=10,1")
    add(path, "Bea=10.0", "Ann=10.2", now=NOW + timedelta(minutes=1))
    assert coming(path) == [(["Dee", "Ann"], None), (["Bea", "Cat"], None)]
    add(path, "ann", score="2-1")
    add(path, "Cat", "Bea=DNS")
    add(path, "Cat", score="1-0")
    assert coming(path) == [(["Dee", "Bea"], None), (["Ann", "Cat"], [0, 1])]
    add(path, "Ann", "Cat", score="1-1")
    assert coming(path)[1] == (["Ann", "Cat"], [1, 1])
    undone = [[f.competitor for f in betting.undo_result(path).finishes] for _ in range(5)]
    assert undone == [
        ["Ann", "Cat"],
        ["Cat", "Bea"],
        ["Ann", "Dee"],
        ["Bea", "Ann"],
        ["Dee", "Cat"],
    ]
    with pytest.raises(betting.InputError, match="no results to undo"):
        betting.undo_result(path)


@pytest.mark.parametrize(
    ("order", "score", "message"),
    [
        (["Ann", "Bea"], None, "Ann's next heat is Ann v Dee"),
        (["Ann", "Ann"], None, "twice"),
        (["Ann"], "3-0", "impossible"),
        (["Ann"], "1-2", "fewer legs"),
        (["Ann=DNS"], None, "Name the winner first"),
        (["Zoe"], None, "not entered"),
    ],
)
def test_a_refused_result_changes_nothing(order, score, message):
    path = event(best_of=3)
    before = Path("results.csv").read_bytes()
    with pytest.raises(betting.InputError, match=message):
        add(path, *order, score=score)
    assert Path("results.csv").read_bytes() == before


def test_an_order_that_later_heats_need_must_be_given():
    with pytest.raises(betting.InputError, match="Also name"):
        add(event(riders(30), "olympic-keirin"), "Rider 0001")


def test_the_users_file_keeps_its_look():
    path, rows = event(), "14/01/2026;Coupe;Zoé;1;ça va\r\n14/01/2026;Coupe;Ann;2;"
    head = "Résultats\r\nDate;Event;Competitor;Place;Notes"
    Path("results.csv").write_bytes(f"{head}\r\n{rows}".encode("cp1252"))
    add(path, "Dee")
    text = Path("results.csv").read_bytes().decode("utf-8-sig")
    assert text.startswith(head + ";round")
    assert f"\r\n{rows}\r\n2027-03-06;Trial;Dee;1;;semifinal" in text


def test_a_price_taken_before_an_entered_result_expires():
    path = event()
    add(path, "Ann")
    odds = write(
        "odds.csv", "selection,odds,quoted_at\nBea,9,2027-03-06 13:59\nCat,9,2027-03-06 14:01"
    )
    later = NOW + timedelta(minutes=5)
    ticket = betting.value(path, draws=draws([0, 0, 0, 0]), odds=odds, now=later)
    assert [line.selection for line in ticket.comparison] == ["Cat"]


def test_bundled_results_are_read_only():
    with pytest.raises(betting.InputError, match="cannot be changed"):
        betting.undo_result("tokyo-sprint")


def test_results_under_a_mistyped_event_name_are_pointed_out():
    path = event()
    write("results.csv", "date,event,winner,loser\n2027-03-06,Trail,Ann,Dee")
    (caution,) = betting.simulate(path, draws=draws([0, 0, 0, 0]), runs=100).basis.cautions
    assert "'Trail'" in caution


def test_an_event_needs_no_date():
    path = event(date=None)
    assert len(coming(path)) == 2
    add(path, "Ann")
    assert betting.load_event(path).meeting.start == NOW.date()
