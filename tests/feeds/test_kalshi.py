import json

import pytest

import betting
from tests.feeds.support import NOW, prices, pull, pulled, stored

BOOK = {"no_dollars": [["0.5000", "100.00"], ["0.6000", "50.00"]], "yes_dollars": None}


@pytest.fixture
def service(serve):
    def start(events, book=BOOK):
        def one_at_a_time(key, items, request, most):
            assert int(request.query["limit"]) <= most
            at = int(request.query.get("cursor", 0))
            return {key: items[at : at + 1], "cursor": str(at + 1) if at + 1 < len(items) else ""}

        def answer(request):
            if request.path == "/events":
                assert request.query["with_nested_markets"] == "true"
                open_ = [e for e in events if any(m["status"] == "active" for m in e["markets"])]
                return one_at_a_time("events", open_, request, 200)
            if request.path == "/markets":
                ticker = request.query["event_ticker"]
                markets = [m for e in events if e["event_ticker"] == ticker for m in e["markets"]]
                return one_at_a_time("markets", markets, request, 1000)
            assert request.path.endswith("/orderbook")
            return {"orderbook_fp": book}

        return {"kind": "kalshi", "base_url": serve(answer).url}

    return start


def listing(ticker, **states):
    markets = [
        {"ticker": f"{ticker}-{name}", "yes_sub_title": name}
        | (
            {"status": "finalized", "result": state}
            if state in ("yes", "no")
            else {"status": state}
        )
        for name, state in states.items()
    ]
    return {"event_ticker": ticker, "title": " vs ".join(states), "markets": markets}


def test_an_outright_with_depth_and_fees(service):
    feed = service([listing("KXCYCLING-1", Ann="active", Bea="inactive", Cat="active")])
    feed |= {"event_tickers": ["KXCYCLING-1"]}
    assert "set the feed's `market`" in pulled(**feed).notes[-1]
    pulled(**feed, market="winner")
    assert prices() == [("Ann", 2), ("Ann", 2.5), ("Cat", 2), ("Cat", 2.5)]
    best = stored()[0]
    assert (best.size, best.net_return) == pytest.approx((20, 1 / (0.4 + 0.07 * 0.4 * 0.6)))


def test_a_series_is_paged_and_a_closed_match_offers_its_result(service, bet):
    events = [
        listing("KXATPMATCH-1", Ann="active", Dee="active"),
        listing("KXATPMATCH-2", Bea="active", Cat="active"),
    ]
    feed = service(events) | {"series": "KXATPMATCH"}
    assert pulled(**feed).prices == 8
    events[1] = listing("KXATPMATCH-2", Bea="no", Cat="yes")
    assert pull(**feed).results == [("Cat", "Bea")]
    command = bet("odds", "pull", "--event", "trial.toml").out.splitlines()[-1].split()
    assert command == ["bet", "results", "add", "--event", "trial.toml", "Cat", "Bea"]
    assert bet(*command[1:]).code == 0
    assert betting.pull_odds("trial.toml", now=NOW).results == []


def test_recorded_replies(service, reference):
    def recorded(name):
        return json.loads(reference(f"data/feed-replies/kalshi/{name}.json").read_text())

    lone = {"event_ticker": "LONE", "title": "Lone", "markets": [recorded("market")["market"]]}
    events = [recorded("event_tennis"), *recorded("events_nested")["events"], lone]
    feed = service(events, recorded("orderbook")["orderbook_fp"])
    (found,) = betting.search_markets(
        "kalshi", ["yang"], now=NOW, settings=feed | {"series": "KXITFMATCH"}
    )
    pulled(**found.feed)
    assert prices(opponent="Yuan Cheng Yang", market="match") != []
    pulled(**feed, event_tickers=["LONE"], market="winner")
    assert prices(market="winner", is_lay=False)[-1] == ("San Diego", round(1 / 0.54, 4))
    assert prices(market="winner", is_lay=True)[0] == ("San Diego", round(1 / 0.53, 4))


@pytest.mark.parametrize(("due", "count"), [("14:00", 0), ("17:00", 4)])
def test_a_match_that_is_nearly_due_to_end_is_taken_to_be_in_play(service, due, count):
    match = listing("KXATPMATCH-1", Ann="active", Dee="active")
    for market in match["markets"]:
        market["expected_expiration_time"] = f"2027-03-05T{due}:00Z"
    assert pulled(**service([match]), series="KXATPMATCH").prices == count
