import json
from datetime import UTC, datetime

import pytest

import betting
from tests.feeds.support import NOW, prices, pull, pulled, stored

BOOK = {
    "timestamp": str(int(NOW.timestamp() * 1000)),
    "asks": [{"price": "0.5", "size": "100"}, {"price": "0.4", "size": "50"}],
    "bids": [{"price": "0.2", "size": "10"}, {"price": "0.25", "size": "20"}],
}


@pytest.fixture
def service(serve):
    def start(events, book=BOOK):
        def gamma(request):
            assert request.path == "/events"
            if "slug" in request.query:
                return [event for event in events if event["slug"] == request.query["slug"]]
            offset, limit = int(request.query["offset"]), min(100, int(request.query["limit"]))
            return [event for event in events if not event.get("closed")][offset : offset + limit]

        def clob(request):
            assert (request.method, request.path) == ("POST", "/books")
            tokens = (asked["token_id"] for asked in request.json)
            return [book | {"asset_id": token} for token in tokens if "missing" not in token]

        return {"kind": "polymarket", "base_url": serve(gamma).url, "clob_url": serve(clob).url}

    return start


def market(outcomes, title=None, **more):
    tokens = json.dumps([f"{title} {outcome}" for outcome in outcomes])
    listed = {"outcomes": json.dumps(outcomes), "clobTokenIds": tokens, "groupItemTitle": title}
    return listed | {"active": True, "closed": False, "acceptingOrders": True} | more


def match(first, second, **more):
    moneyline = market([first, second], sportsMarketType="moneyline", **more)
    return {"slug": f"{first}-{second}", "title": f"{first} vs {second}", "markets": [moneyline]}


def test_an_outright_with_depth_and_fees(service):
    fees = {"feesEnabled": True, "feeSchedule": {"rate": 0.03, "exponent": 1}}
    runners = [market(["Yes", "No"], "Ann", **fees), market(["Yes", "No"], "Other")]
    runners += [market(["Yes", "No"], "missing"), market(["Yes", "No"], "Slot A", active=False)]
    result = pulled(
        **service([{"slug": "cup", "title": "Cup", "negRisk": True, "markets": runners}]),
        slugs=["cup"],
    )
    assert "missing has no order book" in result.notes
    assert {name for name, _ in prices()} == {"Ann", "Rest of field"}
    ann = [quote for quote in stored() if quote.selection == "Ann"]
    assert [(q.is_lay, q.decimal_odds, q.size) for q in ann] == [
        (0, 2.5, 20),
        (0, 2, 50),
        (1, 4, 5),
        (1, 5, 2),
    ]
    assert ann[0].net_return == pytest.approx(1 / (0.4 + 0.03 * 0.4 * 0.6))
    assert ann[2].net_return == pytest.approx(1 / (0.75 + 0.03 * 0.25 * 0.75))


def test_a_tag_is_paged_and_started_matches_are_left_out(service):
    events = [match(f"A{n}", f"B{n}", gameStartTime="2027-03-05 13:00:00+00") for n in range(130)]
    events.append(match("Ann", "Dee", gameStartTime="2027-03-05 11:00:00+00"))
    assert pulled(**service(events), tag="tennis").prices == 130 * 8


@pytest.mark.parametrize(
    ("payout", "results"), [('["0", "1"]', [("Dee", "Ann")]), ('["0.5", "0.5"]', [])]
)
def test_a_closed_match_offers_its_result(service, payout, results):
    events = [match("Ann", "Dee")]
    feed = service(events) | {"tag": "tennis"}
    pull(**feed)
    events[0] = match("Ann", "Dee", closed=True, outcomePrices=payout) | {"closed": True}
    assert pull(**feed).results == results
    assert prices() == []


def test_recorded_replies(service, reference):
    def recorded(name):
        return json.loads(reference(f"data/feed-replies/polymarket/{name}.json").read_text())

    lone = {"slug": "lone", "title": "Lone", "markets": recorded("gamma_market")}
    events = [*recorded("gamma_events_tennis"), *recorded("gamma_event_neg_risk"), lone]
    feed, then = service(events, recorded("clob_book")), datetime(2026, 8, 18, 2, tzinfo=UTC)
    (found,) = betting.search_markets(
        "polymarket", ["us open"], now=then, settings=feed | {"tag": "tennis"}
    )
    assert found.feed["slugs"] == ["2026-mens-us-open-winner-tennis"]
    assert pulled(**feed, tag="tennis", now=then).error is None
    pulled(**feed, slugs=["democratic-presidential-nominee-2028"], now=then)
    assert {name for name, _ in prices()} == {"Stephen A. Smith", "Gretchen Whitmer"}
    pulled(**feed, slugs=["lone"], market="medal", now=then)
    assert prices(market="medal", is_lay=False)[-1] == ("August 31", round(1 / 0.07, 4))
    assert prices(market="medal", is_lay=True)[0] == ("August 31", round(1 / 0.06, 4))
