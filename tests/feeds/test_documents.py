import shutil
from datetime import timedelta
from pathlib import Path

import pytest

import betting
from tests.feeds.support import NOW, feed_event, prices, pulled, stored
from tests.support import draws, write


def test_suspended_missing_and_vanished_prices_stop_being_on_offer():
    write("book.csv", "selection;odds\nAnn;2,5\nBea;4\nCat;6\nDee;9")
    pulled(kind="csv", url="book.csv")
    write("book.csv", "selection,odds,status\nAnn,2.5,open\nBea,4,suspended\nCat,,")
    later = pulled(kind="csv", url="book.csv", now=NOW + timedelta(minutes=5))
    assert (later.changes, later.notes) == (3, ["no price for Cat"])
    assert prices() == [("Ann", 2.5)]
    assert len(stored(NOW + timedelta(minutes=4))) == 4


def test_nested_json_is_read_through_a_layout_page_by_page(serve):
    def answer(request):
        name = {"": "Ann", "2": "Bea"}[request.query.get("page", "")]
        market = {"type": "Outright", "runners": [{"who": {"name": name}, "price": "5/2"}]}
        return {
            "data": {"markets": [market]},
            "links": {"next": (name == "Ann" and "?page=2") or None},
        }

    write(
        "theirs.toml",
        'kind = "quotes"\n[columns]\nselection = "{who.name}"\nodds = "{price}"\n'
        'market = { text = "{markets.type}", rules = [["Outright", "medal"]] }',
    )
    feed = {"layout": "theirs.toml", "rows": "data.markets.runners", "next": "links.next"}
    assert pulled(kind="json", url=serve(answer).url, bookmaker="Shop", **feed).error is None
    assert prices(market="medal", bookmaker="Shop") == [("Ann", 3.5), ("Bea", 3.5)]


def test_paging_that_loops_is_stopped(serve):
    server = serve(lambda _: {"rows": [{"selection": "Ann", "odds": 2}], "next": "/same"})
    assert "loops" in pulled(kind="json", url=server.url, rows="rows", next="next").error


def test_a_quote_that_cannot_be_placed_is_not_stored():
    write("book.csv", "selection,odds,quoted_at\nAnn,2.5,2027-03-06")
    assert "Add a time" in pulled(kind="csv", url="book.csv").error
    assert stored() == []


def test_correcting_a_feed_drops_its_prices():
    write("wrong.csv", "selection,odds\nAnn,50")
    pulled(kind="csv", url="wrong.csv")
    path = feed_event({"kind": "csv", "url": "right.csv"})
    assert betting.value(path, draws=draws([0, 0, 0, 0]), now=NOW).comparison == []


@pytest.mark.parametrize(
    ("feed", "message"),
    [({"kind": "betfiar"}, "Did you mean 'betfair'"), ({"kind": "kambi"}, "brand is missing")],
)
def test_bad_settings_are_refused(feed, message):
    with pytest.raises(betting.InputError, match=message):
        pulled(**feed)


@pytest.mark.parametrize(
    ("name", "absent"), [("tokyo-sprint", "GLAETZER"), ("tokyo-sprint-women", "VAN RIESSEN")]
)
def test_the_tokyo_archive_as_a_feed(serve, reference, name, absent):
    archive = reference("data/tokyo-odds/tokyo-2020-sprint-odds.csv").read_bytes()
    tokyo = betting.load_event(name)
    shutil.copytree(tokyo.path.parents[1], "config")
    path = Path(f"config/events/{name}.toml")
    (settings,) = tokyo.feeds.values()
    write(path, path.read_text().replace(settings["url"], serve(lambda _: archive).url))
    first, second = (betting.pull_odds(path, now=NOW).feeds[0] for _ in range(2))
    assert first.changes == first.prices > 100
    assert second.changes == 0

    level = draws([0] * len(tokyo.entrants), names=list(tokyo.entrants))
    for after, least in (("start", 23), ("qualifying", 22), ("quarterfinal", 4)):
        compared = betting.compare_odds(path, draws=level, after=after, runs=1000)
        assert len(compared.markets[0].runners) >= least
        unknown = [s for s in compared.skipped if not s.reason.startswith(("stale", "can no"))]
        assert {(absent.casefold() in s.selection.casefold(), s.reason) for s in unknown} == {
            (True, "not entered")
        }
