from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from betting.records.dates import Stamp
from betting.records.quotes import Quote
from betting.store.database import transaction
from betting.store.quotes import QuoteStore

STORE = QuoteStore("event")


def hour(number):
    return datetime(2027, 3, 5, tzinfo=UTC) + timedelta(hours=number)


def quote(odds, at=None, name="Ann"):
    return Quote(name, odds, quoted_at=None if at is None else Stamp.of(hour(at)))


def on_offer(at, store=STORE):
    return {q.selection: q.decimal_odds for q in store.at(hour(at)) if not q.is_off}


def test_an_archive_answers_for_any_moment_and_is_stored_once():
    archive = [quote(2.4, at=11), quote(2.0, at=9)]
    assert [STORE.record("feed", archive, hour(now)) for now in (20, 21)] == [2, 0]
    assert [on_offer(at) for at in (8, 10, 11)] == [{}, {"Ann": 2.0}, {"Ann": 2.4}]
    assert STORE.at()[0].previous_odds == 2.0
    with transaction() as database:
        times = database.execute("SELECT quoted_at, seen_at FROM quotes").fetchone()
    assert times == (hour(9).isoformat(), hour(20).timestamp() * 1e6)


def test_an_archive_dated_ahead_of_our_clock_is_stored_once_too():
    archive = [quote(2.4, at=11), quote(2.0, at=9)]
    assert [STORE.record("feed", archive, hour(now)) for now in (1, 2)] == [2, 0]


def test_a_price_with_no_time_is_as_old_as_the_last_pull_that_showed_it():
    for now in (1, 2):
        STORE.record("feed", [quote(2)], hour(now))
    STORE.record_failure("feed", "down", hour(3))
    assert [STORE.at(hour(at))[0].quoted_at.exact for at in (1.5, 4)] == [hour(1), hour(2)]


def test_a_price_that_comes_back_does_not_rewrite_the_time_that_it_was_off():
    for now, quotes in enumerate([[quote(2, at=0)], [], [quote(2, at=0)], [quote(3, at=0)]], 1):
        STORE.record("feed", quotes, hour(now))
    assert [on_offer(at + 0.5) for at in range(5)] == [{"Ann": 2}] * 2 + [
        {},
        {"Ann": 2},
        {"Ann": 3},
    ]


def test_pulls_at_once_add_no_duplicates():
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: STORE.record("feed", [quote(2)], hour(1)), range(8))) == 1


@given(
    st.lists(st.dictionaries(st.sampled_from("ABC"), st.sampled_from([2, 3])), max_size=6),
    st.uuids(),
)
def test_every_snapshot_can_be_had_back(snapshots, event):
    store = QuoteStore(f"{event} {snapshots}")
    for now, book in enumerate(snapshots):
        store.record("feed", [quote(odds, name=name) for name, odds in book.items()], hour(now))
    assert [on_offer(now + 0.5, store) for now in range(len(snapshots))] == snapshots
