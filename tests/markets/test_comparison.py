import pytest

import betting
from tests.support import draws, event, write

COLUMNS = "selection,bookmaker,odds,side,commission,size,market,opponent"


def compared(*rows, size=2, strengths=None):
    filled = (row + "," * (6 - row.count(",")) + "winner" * (row.count(",") < 6) for row in rows)
    odds = write("odds.csv", "\n".join([COLUMNS, *filled]))
    return betting.compare_odds(event(size), odds=odds, draws=draws(strengths or [0] * size))


def profit_if(winner, legs, commission):
    """Settle the legs as bookmakers do, with commission on each one's net winnings."""
    net = dict.fromkeys((leg.bookmaker for leg in legs), 0.0)
    for leg in legs:
        backed = leg.stake * (leg.odds * (leg.selection in winner) - 1)
        net[leg.bookmaker] += backed if leg.side == "back" else -backed
    return sum(won - commission.get(name, 0) * max(won, 0) for name, won in net.items())


def test_the_best_price_is_after_commission_and_the_consensus_ignores_an_outlier():
    rows = ("Ann,A,1.9", "Bea,A,1.9", "Ann,B,1.92,,5%", "Bea,B,1.92,,5%", "Ann,C,1.85", "Bea,C,127")
    found = compared(*rows)
    (board,) = found.markets
    bea = next(runner for runner in board.runners if runner.selection == "Bea")
    assert [(p.is_best, p.is_outlier) for p in bea.prices] == [(1, 0), (0, 0), (0, 1)]
    assert (bea.consensus, bea.fair_odds) == pytest.approx((0.5, 2), abs=0.02)
    assert (board.books[0].margin, board.books[0].is_complete) == (pytest.approx(2 / 1.9 - 1), True)
    assert not board.books[2].is_complete
    assert found.arbitrages == []


@pytest.mark.parametrize(
    ("size", "rows"),
    [
        (2, ["Ann,A,2.2", "Bea,X,2.1,,5%"]),
        (2, ["Ann,A,3.4", "Ann,X,3,lay,5%"]),
        (2, ["Ann,A,1.8,lay", "Bea,X,1.9,lay,5%"]),
        (4, ["Ann,A,1.5", "Rest of field,A,2.4", "Ann,X,2.1,,5%"]),
    ],
)
def test_an_arbitrage_pays_the_same_whoever_wins(size, rows):
    (found,) = compared(*rows, size=size).arbitrages
    assert found.outlay == pytest.approx(100)
    assert found.profit > 0
    for winner in (["Ann"], ["Bea", "Rest of field"]):
        assert profit_if(winner, found.legs, {"X": 0.05}) == pytest.approx(found.profit)


@pytest.mark.parametrize(
    ("size", "rows"),
    [
        (2, ["Ann,A,2.02", "Bea,X,2.02,,5%"]),  # commission eats it
        (4, ["Ann,A,3", "Bea,B,3"]),  # the book is partial
        (2, ["Ann,A,1.3", "Ann,B,127", "Bea,A,3.5"]),  # one of two prices is absurd
        (4, ["Ann,A,4,lay", "Bea,A,4,lay", "Cat,A,4,lay"]),
    ],
)
def test_what_is_no_arbitrage(size, rows):
    assert compared(*rows, size=size).arbitrages == []


def test_depth_limits_an_arbitrage():
    (found,) = compared("Ann,A,3.4", "Ann,X,3,lay,,10").arbitrages
    assert [leg.stake for leg in found.legs] == pytest.approx([30 / 3.4, 10])


@pytest.mark.parametrize(
    ("rows", "sign"),
    [
        (["Ann,A,1.9,,,,match,Bea", "Bea,A,1.9,,,,match,Ann"], "Ann v Bea is priced"),
        (["Ann,A,1.9", "Bea,A,1.9"], "leaves out contenders"),
        (["Ann,A,2.5", "Bea,A,3", "Cat,A,3", "Dee,A,200"], "written off Dee"),
    ],
)
def test_prices_that_suggest_a_missing_result(rows, sign):
    (warning,) = compared(*rows, size=4).warnings
    assert sign in warning
    assert betting.value("trial.toml", odds="odds.csv", draws=draws([0] * 4)).warnings == [warning]


@pytest.mark.parametrize(
    ("display", "cells"),
    [("decimal", "1.50v 3.50^"), ("fractional", "1/2v 5/2^"), ("american", "-200v +250^")],
)
def test_the_table_shows_movement_in_any_notation_within_80_columns(bet, display, cells):
    moves = (
        "Ann,1.6,start,2021-01-01",
        "Ann,1.5,start,2021-01-02",
        "Bea,3,start,2021-01-01",
        "Bea,3.5,start,2021-01-02",
    )
    rows = (f"{row},A bookmaker called {number}" for number in range(9) for row in moves)
    write("odds.csv", "\n".join(["selection,odds,after,quoted_at,bookmaker", *rows]))
    draws([0, 0]).to_csv("draws.csv", index=False)
    path = event(2, results="final,1,Ann,1 final,1,Bea,2")
    out = bet(
        "odds",
        "show",
        "--event",
        path,
        "--odds",
        "odds.csv",
        "--draws",
        "draws.csv",
        "--display",
        display,
    ).out
    assert [out.count(cell) for cell in cells.split()] == [9, 9]
    assert max(map(len, out.splitlines())) <= 80
