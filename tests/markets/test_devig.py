import numpy as np
import pytest
import shin
from hypothesis import given
from hypothesis import strategies as st

import betting
from betting.markets.devig import METHODS

PODIUM = [1.53, 1.67, 1.25, 2.38, 2.38, 4.5, 5.5, 6.5, 7]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("proportional", [0.3587380, 0.4211273, 0.2201347]),
        ("additive", [0.3595618, 0.4239740, 0.2164642]),
        ("shin", [0.3593439, 0.4232438, 0.2174122]),
        ("power", [0.3591711, 0.4237308, 0.2170981]),
        ("odds-ratio", [0.3588104, 0.4225614, 0.2186282]),
    ],
)
def test_reference_values(bet, method, expected):
    found = bet("devig", 2.7, 2.3, 4.4, "--method", method, "--json").json
    assert found["probabilities"] == pytest.approx(expected, abs=1e-6)


def test_three_winners_by_the_default_method(bet):
    expected = [0.5873013, 0.5263482, 0.7563422, 0.3378459, 0.3378459, 0.1522344, 0.1184255]
    found = bet("devig", *PODIUM, "--winners", 3, "--json").json["probabilities"]
    assert found == pytest.approx([*expected, 0.0960836, 0.0875730], abs=1e-6)


def test_american_prices_with_overround_and_hold(bet):
    book = bet("devig", "-110", "-110", "--json").json
    assert (book["overround"], book["hold"]) == pytest.approx((0.047619, 0.045455), abs=1e-6)


def test_a_book_under_100_percent_is_not_rescaled(bet):
    book = bet("devig", 2.1, 2.1, "--json").json
    assert book["probabilities"] == [1 / 2.1] * 2
    assert "an arbitrage, or an incomplete book" in book["warning"]


def test_room_for_the_rest_of_the_field():
    named = betting.devig_book(["Ann=1.8", "Bea=5/2", "Rest of field=4"])
    assert named.probabilities == pytest.approx(betting.devig([1.8, 3.5, 4]))
    assert sum(betting.devig_book(["1.5", "2.5"], unpriced=0.1).probabilities) == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            [*(1 / p for p in (0.87, 0.2, 0.1, 0.05, 0.02, 0.01)), "--method", "additive"],
            "negative",
        ),
        ([2, 1], "between 1 and"),
        ([2, "nan"], "not a name and a price"),
        ([1.1, 1.1, "--winners", 2], "more prices than --winners"),
        ([1.2, 1.2, "Field=2", "--winners", 2], "one winner"),
        ([2, 1.8, "--method", "shine"], "Did you mean 'shin'"),
        ([2, 1.8, "--metod", "shin"], "no option --metod"),
    ],
)
def test_bad_books_are_refused(bet, arguments, message):
    ran = bet("devig", *arguments)
    assert ran.code == 2
    assert message in ran.err


@given(
    st.lists(st.floats(1.001, 1000), min_size=4, max_size=30),
    st.sampled_from(sorted(METHODS.keys() - {"additive"})),
    st.integers(1, 3),
)
def test_no_probability_is_raised_and_the_order_is_kept(odds, method, winners):
    implied = 1 / np.sort(odds)
    fair = betting.devig(np.sort(odds), method, winners)
    assert fair.sum() == pytest.approx(min(winners, implied.sum()))
    assert ((fair >= 0) & (fair <= implied + 1e-12)).all()
    assert (np.diff(fair) <= 1e-12).all()


def test_many_markets_of_any_size_agree_with_the_shin_package():
    rng = np.random.default_rng(0)
    books = [1 / rng.dirichlet(np.ones(size)) ** 0.9 for size in rng.integers(2, 9, 5000)]
    padded = np.array([np.pad(book, (0, 8 - len(book)), constant_values=np.nan) for book in books])
    for fair, book in zip(betting.devig(padded, "shin"), books, strict=True):
        assert fair[: len(book)] == pytest.approx(
            shin.calculate_implied_probabilities(book), abs=1e-6
        )
