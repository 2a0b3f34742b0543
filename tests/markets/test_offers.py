from datetime import UTC, datetime

import pytest

import betting
from tests.support import draws, event, write

NOW = datetime(2027, 3, 5, 12, tzinfo=UTC)
SEMIS = "sf,1,Ann,1 sf,1,Dee,2 sf,2,Bea,1 sf,2,Cat,2"


def ticket(columns, *rows, path=None, now=NOW, **options):
    odds = write("odds.csv", "\n".join([columns, *rows]))
    level = draws([0, 0, 0, 0])
    return betting.value(
        path or event(), draws=level, odds=odds, now=now, strategy="full-kelly", **options
    )


def reasons(found):
    return {skipped.selection: skipped.reason for skipped in found.skipped}


def on_offer(found):
    return [(line.selection, line.odds) for line in found.comparison]


def test_the_latest_price_counts_and_its_age_runs_from_its_own_time():
    rows = ("Ann,5,2027-03-05 09:00", "Ann,9,2027-03-05 08:00", "Bea,9,2027-03-04 09:00")
    found = ticket("selection,odds,quoted_at", *rows, "Cat,9,2027-03-05 15:00")
    assert [(bet.selection, bet.odds, bet.age_hours) for bet in found.bets] == [("Ann", 5, 3)]
    assert reasons(found)["Bea"].startswith("stale")
    assert reasons(found)["Cat"].startswith("quoted in the future")


def test_a_price_belongs_to_its_moment():
    path, rows = event(results=SEMIS), ("Ann,5,start", "Bea,6,start", "Ann,3,semifinal")
    before = ticket("selection,odds,after", *rows, path=path, after="start")
    assert on_offer(before) == [("Ann", 5), ("Bea", 6)]
    later = ticket("selection,odds,after", *rows, path=path)
    assert on_offer(later) == [("Ann", 3)]
    assert reasons(later) == {"Bea": "stale: quoted before a semifinal result"}


def test_a_result_expires_only_the_markets_that_it_bears_on():
    path = event(results="sf,1,Ann,1 sf,1,Dee,2")
    found = ticket(
        "market,selection,odds,after", "match,Bea,3,start", "winner,Cat,9,start", path=path
    )
    assert on_offer(found) == [("Bea", 3)]


def test_a_date_within_the_event_cannot_be_placed():
    with pytest.raises(betting.InputError, match=r"line 2: .*Add a time"):
        ticket("selection,odds,quoted_at", "Ann,5,2027-03-06")


def test_nothing_is_staked_once_a_round_has_started_or_on_a_live_match():
    path = event(extra="[starts]\nsemifinal = 2027-03-05T11:00:00Z")
    assert "has started" in reasons(ticket("selection,odds", "Ann,9", path=path))["Ann"]
    live = event(best_of=3, results="sf,1,Ann,,1 sf,1,Dee,,0")
    assert (
        "has started" in reasons(ticket("market,selection,odds", "match,Ann,9", path=live))["Ann"]
    )


def test_prices_that_cannot_be_trusted_are_passed_over_with_a_reason():
    rows = ("winner,Anne,9", "winner,Zoe,9", "winner,Dee,9", "reach-final,Bea,2", "lap,Cat,9")
    found = ticket(
        "market,selection,odds", *rows, "winner,Rest of field,9", path=event(results=SEMIS)
    )
    assert found.bets == []
    why = reasons(found)
    assert '"Anne" = "Ann"' in why["Anne"]
    assert "no market" in why["Cat"]
    assert (why["Zoe"], why["Dee"], why["Bea"]) == (
        "not entered",
        "can no longer win",
        "already decided",
    )


@pytest.mark.parametrize("prices", [(3.0, 3.1, 2.9, 1.01), (1.3, 1.32, 1.28, 127)])
def test_an_outlier_is_never_a_bet(prices):
    found = ticket("selection,bookmaker,odds", *(f"Ann,book{n},{p}" for n, p in enumerate(prices)))
    assert found.bets == []
    assert [s.odds for s in found.skipped if "outlier" in s.reason] == [prices[-1]]


def test_every_kind_of_market_can_be_quoted():
    rows = {
        "winner,Ann,": 0.25,
        "winner,Rest of field,": 0.75,
        "Top 3,Bea,": 0.75,
        "ahead,Cat,Ann": 0.5,
        "match,Dee,Ann": 0.5,
        "score,Bea 2-1,": 0.25,
        "final pairing,Cat v Ann,": 0.25,
        "nation,gbr,": 0.25,
    }
    path = event(best_of=3, extra='[nations]\nAnn = "GBR"')
    quoted = (f"{row},{2 + n}" for n, row in enumerate(rows))
    found = ticket("market,selection,opponent,odds", *quoted, path=path)
    by_price = sorted(found.comparison, key=lambda line: line.odds)
    assert [line.probability for line in by_price] == pytest.approx(list(rows.values()), abs=0.007)


def test_row_order_and_other_events_change_nothing():
    rows = ["Trial,Ann,5", "Trial,Bea,4.2", "Trial,Cat,3"]
    found = ticket("event,selection,odds", *rows)
    assert ticket("event,selection,odds", "Other,Dee,50", *rows[::-1]).bets == found.bets != []


def test_a_later_quote_does_not_hide_the_one_on_offer():
    rows = ("Ann,2.0,2027-03-05 09:00", "Ann,2.4,2027-03-05 11:00")
    found = ticket("selection,odds,quoted_at", *rows, now=NOW.replace(hour=10))
    assert on_offer(found) == [("Ann", 2.0)]
