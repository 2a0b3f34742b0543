import io
import os
import signal
import subprocess
from datetime import UTC, date, datetime, timedelta

import pytest

import betting
from benchmarks.harness import BET
from betting.records.odds import OddsFormat
from betting.records.price_lists import read_price_list
from tests.feeds.support import NOW, feed_event
from tests.support import NAMES, draws, event, write

LEVEL = draws([0, 0, 0, 0])


def on_offer(path, now=NOW, **options):
    ticket = betting.value(path, draws=LEVEL, now=now, **options)
    return {line.selection: line.odds for line in ticket.comparison}


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee=5/2\nRider 7=-200",
        "Ann Lee\t3,5\r\n\r\nRider 7   1/2\r\n",
        "Ann Lee\n+250\nRider 7\n1.50",
        "selection,odds\nAnn Lee,3.5\nRider 7, 1.5",
        "Ann Lee @ 5 / 2\nRider 7;1,5",
    ],
)
def test_a_list_as_people_paste_it(text):
    assert read_price_list(text, OddsFormat.DECIMAL) == [("Ann Lee", 3.5), ("Rider 7", 1.5)]


@pytest.mark.parametrize(
    "text", ["", "Ann", "2.5", "Ann=0.5", "Ann=2\nann=3", "Ann=2\nBea 2.5 3.1"]
)
def test_a_bad_list_stores_nothing(text):
    path = event()
    with pytest.raises(betting.InputError):
        betting.add_odds(path, text, now=NOW)
    assert on_offer(path) == {}


def test_typed_prices_are_replaced_taken_off_and_overtaken_by_results(bet, monkeypatch):
    path, now = event(), datetime.now(UTC) + timedelta(seconds=30)
    monkeypatch.setattr("sys.stdin", io.StringIO("ANN 3\nBea 4\nCat 5\nDeee 6"))
    assert (
        '"Deee" = "Dee"'
        in bet("odds", "add", "--event", path, "--json").json["prices"][3]["problem"]
    )
    bet("odds", "add", "--event", path, "ann=3.5", "Bea=off")
    assert on_offer(path, now) == {"Ann": 3.5, "Cat": 5}
    path = event(extra='[aliases]\nDeee = "Dee"')
    assert on_offer(path, now) == {"Ann": 3.5, "Cat": 5, "Dee": 6}
    bet("results", "add", "--event", path, "Ann")
    bet("odds", "add", "--event", path, "Cat", "4.5")
    assert on_offer(path, now) == {"Cat": 4.5}


def test_typed_prices_for_a_past_moment_stay_with_it():
    path = event(results="sf,1,Ann,1 sf,1,Dee,2 sf,2,Bea,1 sf,2,Cat,2 final,1,Ann,1 final,1,Bea,2")
    for after, text in (
        ("start", "Ann=4\nCat=5"),
        ("semifinal", "Ann=2"),
        ("start", "Ann=4.5\nCat=off"),
    ):
        betting.add_odds(path, text, after=after, now=NOW + timedelta(days=400))
    assert [on_offer(path, after=after) for after in ("start", "semifinal")] == [
        {"Ann": 4.5},
        {"Ann": 2},
    ]


def test_a_past_moment_has_the_prices_last_pulled_before_its_result():
    path = feed_event({"kind": "csv", "url": "book.csv"})
    for minutes, rows in enumerate(["Ann,4", "Ann,5", "", None, "Ann,2"]):
        now = NOW + timedelta(minutes=minutes)
        if rows is None:
            betting.add_result(path, ["Ann"], now=now)
        else:
            write("book.csv", f"selection,odds\n{rows}")
            betting.pull_odds(path, now=now)
    assert [on_offer(path, now, after=after) for after in ("start", None)] == [
        {"Ann": 5},
        {"Ann": 2},
    ]


def test_a_result_typed_into_the_file_today_is_known_from_when_it_was_saved():
    path, saved = event(results="sf,1,Ann,1 sf,1,Dee,2"), datetime(2027, 3, 6, 14, tzinfo=UTC)
    os.utime("results.csv", (saved.timestamp(),) * 2)
    odds = write(
        "odds.csv", "selection,odds,quoted_at\nBea,9,2027-03-06 13:59\nCat,9,2027-03-06 14:01"
    )
    assert on_offer(path, saved + timedelta(minutes=5), odds=odds) == {"Cat": 9}


def test_a_suspended_runner_does_not_join_the_rest_of_the_field():
    path = event()
    betting.add_odds(path, "Ann=3\nBea=3\nRest of field=2.5", now=NOW)
    betting.add_odds(path, "Bea=off", now=NOW)
    rest = betting.value(path, draws=LEVEL, now=NOW).comparison[0]
    assert (rest.selection, rest.model_probability) == (
        "Rest of field",
        pytest.approx(0.5, abs=0.01),
    )


def test_commission_comes_off_the_edge():
    path = event(2)
    betting.add_odds(path, "Ann=2.04", commission=0.05, now=NOW)
    assert betting.value(path, draws=draws([0, 0]), now=NOW, strategy="full-kelly").bets == []


def test_prices_can_be_compared_with_no_model():
    path = event()
    betting.add_odds(path, "Ann=1.5\nBea=2.5", now=NOW)
    runners = betting.compare_odds(path, now=NOW).markets[0].runners
    assert [runner.fair_odds for runner in runners] == [None, None]
    assert sum(runner.consensus for runner in runners) < 0.9


def test_watching_reprices_on_news_and_survives_a_broken_file(serve):
    book = ["selection,odds\nAnn,5"]
    server = serve(lambda _: book[0])
    path = feed_event({"kind": "csv", "url": server.url, "every": 10})
    header = write("results.csv", "date,event,round,competitor,place\n").read_text()

    def ticks():
        changes = {
            5: lambda: book.__setitem__(0, "selection,odds\nAnn,6"),
            12: lambda: write("results.csv", header + "2027-03-06,Trial,sf,Ann"),
            15: lambda: write(
                "results.csv", header + "2027-03-06,Trial,sf,Ann,2\n2027-03-06,Trial,sf,Dee,1"
            ),
        }
        for second in range(18):
            changes.get(second, lambda: None)()
            yield NOW + timedelta(seconds=second)

    updates = betting.watch(
        path, lambda at, now: betting.value(at, draws=LEVEL, now=now, runs=1000), ticks()
    )
    seen = {
        u.at.second: [line.odds for line in u.ticket.comparison] if u.ticket else "error"
        for u in updates
    }
    assert seen == {0: [5], 10: [6], 12: "error", 15: []}
    assert len(server.requests) == 2


def test_the_watch_command_runs_until_interrupted():
    path = event(quotes="odds.csv")
    write("odds.csv", "selection,odds\nAnn,5.55")
    LEVEL.to_csv("draws.csv", index=False)
    command = [BET, "value", "--event", path, "--draws", "draws.csv", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watching:
        try:
            assert any("5.55" in line for line in watching.stdout)
            write("odds.csv", "selection,odds\nAnn,6.66")
            assert any("6.66" in line for line in watching.stdout)
        finally:
            watching.send_signal(signal.SIGINT)
        watching.communicate()
    assert watching.returncode == 0


def test_namesake_events_keep_their_own_prices(tmp_path):
    made = {"format_name": "knockout", "day": date(2027, 3, 6), "entrants": NAMES[:4]}
    one, other = (betting.new_event("Cup", folder=tmp_path / n, **made).event for n in "ab")
    betting.add_odds(one, "Ann=3", now=NOW)
    assert [on_offer(one), on_offer(other)] == [{"Ann": 3}, {}]
