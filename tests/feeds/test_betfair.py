import json
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest

import betting
from tests.feeds.support import NOW, feed_event, prices, pull, pulled, stored

APP_KEY, PASSWORD = "application-key", "pass word&more"


class Exchange:
    """Enforces the login, the headers and the request weights."""

    def __init__(self):
        self.listed, self.books, self.tokens, self.logins, self.renewals = {}, {}, set(), 0, 0

    def add(self, id_, type_, names, **book):
        runners = list(enumerate(names))
        self.listed[id_] = {
            "marketId": id_,
            "marketName": type_.title(),
            "event": {"name": "Trial"},
            "description": {"marketType": type_, "marketBaseRate": 2},
            "runners": [{"selectionId": n, "runnerName": name} for n, name in runners],
        }
        ladders = {
            "availableToBack": [{"price": 2.5, "size": 10}, {"price": 2.4, "size": 99}],
            "availableToLay": [{"price": 2.6, "size": 5}],
        }
        active = [{"selectionId": n, "status": "ACTIVE", "ex": ladders} for n, _ in runners]
        self.books[id_] = {"marketId": id_, "status": "OPEN", "runners": active} | book

    def __call__(self, request):
        assert request.method == "POST"
        if request.headers["X-Application"] != APP_KEY:
            return self.fault("NO_APP_KEY")
        if request.path == "/api/login":
            self.logins += 1
            if dict(parse_qsl(request.body.decode())) != {"username": "ann", "password": PASSWORD}:
                return {"status": "FAIL", "token": "", "error": "INVALID_USERNAME_OR_PASSWORD"}
            self.tokens.add(token := f"session-token-{self.logins}")
            return {"status": "SUCCESS", "token": token}
        is_known = request.headers["X-Authentication"] in self.tokens
        if request.path == "/api/keepAlive":
            self.renewals += 1
            return {"status": "SUCCESS" if is_known else "FAIL"}
        assert (request.path, request.headers["Accept"]) == ("/json-rpc/v1", "application/json")
        if not is_known:
            return self.fault("INVALID_SESSION_INFORMATION")
        call = {"listMarketCatalogue": self.catalogue, "listMarketBook": self.book}
        return call[request.json["method"].removeprefix("SportsAPING/v1.0/")](
            request.json["params"]
        )

    def catalogue(self, params):
        if "MARKET_DESCRIPTION" in params["marketProjection"] and params["maxResults"] > 200:
            return self.fault("TOO_MUCH_DATA")
        ids = params["filter"].get("marketIds", self.listed)
        open_ = [i for i in ids if i in self.listed and self.books[i]["status"] != "CLOSED"]
        return {"result": [self.listed[id_] for id_ in open_[: params["maxResults"]]]}

    def book(self, params):
        depth = params["priceProjection"]["exBestOffersOverrides"]["bestPricesDepth"]
        if 5 * depth / 3 * len(params["marketIds"]) > 200:
            return self.fault("TOO_MUCH_DATA")
        books = [self.books[id_] for id_ in params["marketIds"] if id_ in self.books]
        return {"result": [book for book in books if book["status"] != "CLOSED"] or books}

    def fault(self, code):
        data = {"exceptionname": "APINGException", "APINGException": {"errorCode": code}}
        return {"error": {"code": -32099, "message": "ANGX-0001", "data": data}}


@pytest.fixture
def exchange(serve, monkeypatch):
    for name, value in {"APP_KEY": APP_KEY, "USERNAME": "ann", "PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(f"BETFAIR_{name}", value)
    exchange = Exchange()
    exchange.add("1.1", "MATCH_ODDS", ["Ann", "Dee"])
    url = serve(exchange).url
    exchange.feed = {"kind": "betfair", "base_url": url, "login_url": f"{url}/api"}
    return exchange


def test_back_and_lay_depth_with_commission(exchange):
    assert pulled(**exchange.feed, market_ids=["1.1"]).error is None
    ann = [
        (q.is_lay, q.decimal_odds, q.size, q.commission) for q in stored() if q.opponent == "Dee"
    ]
    assert ann == [(False, 2.5, 10, 0.02), (False, 2.4, 99, 0.02), (True, 2.6, 5, 0.02)]


def test_what_is_suspended_in_play_or_removed_is_not_on_offer(exchange):
    exchange.add("1.2", "MATCH_ODDS", ["Bea", "Cat"], inplay=True)
    exchange.add("1.3", "MATCH_ODDS", ["Eve", "Fay"], status="SUSPENDED")
    exchange.books["1.1"]["runners"][1]["status"] = "REMOVED"
    result = pulled(**exchange.feed, market_ids=["1.1", "1.2", "1.3", "1.4"])
    assert {name for name, _ in prices()} == {"Ann"}
    assert result.notes == ["there is no market 1.4", "1.2 is in play", "1.3 is suspended"]


def test_many_markets_keep_within_the_request_weight(exchange):
    for number in range(250):
        exchange.add(f"2.{number}", "MATCH_ODDS", [f"A{number}", f"B{number}"])
    assert pulled(**exchange.feed, filter={"eventTypeIds": ["2"]}, depth=7).prices == 251 * 6


def test_one_session_is_shared_renewed_and_replaced_when_it_expires(exchange):
    path = feed_event(*(exchange.feed | {"market_ids": ["1.1"], "depth": n} for n in (1, 2, 3)))
    memory = {}

    def counts(minutes):
        feeds = betting.pull_odds(path, now=NOW + timedelta(minutes=minutes), memory=memory).feeds
        assert [feed.error for feed in feeds] == [None] * 3
        return exchange.logins, exchange.renewals

    assert [counts(0), counts(1), counts(15)] == [(1, 0), (1, 0), (1, 1)]
    exchange.tokens.clear()
    assert counts(16) == (2, 1)


def test_a_refused_login_is_not_repeated(exchange, monkeypatch):
    monkeypatch.setenv("BETFAIR_PASSWORD", "not-the-password")
    memory = {}
    errors = [pulled(**exchange.feed, market_ids=["1.1"], memory=memory).error for _ in range(2)]
    assert all("INVALID_USERNAME_OR_PASSWORD" in error for error in errors)
    assert exchange.logins == 1


def test_a_closed_match_offers_its_result(exchange):
    exchange.add("1.2", "MATCH_ODDS", ["Bea", "Cat"])
    feed = exchange.feed | {"filter": {"eventTypeIds": ["2"]}}
    assert pull(**feed).results == []
    runners = [{"selectionId": 0, "status": "LOSER"}, {"selectionId": 1, "status": "WINNER"}]
    exchange.books["1.1"] |= {"status": "CLOSED", "runners": runners}
    assert pull(**feed).results == [("Dee", "Ann")]
    assert {name for name, _ in prices()} == {"Bea", "Cat"}


def test_a_search_prints_lines_that_work_when_pasted(exchange, bet):
    settings = (f"--set={key}={value}" for key, value in exchange.feed.items())
    lines = bet("odds", "search", "betfair", "trial", "match", *settings).out
    path = feed_event()
    path.write_text(path.read_text().replace("feeds = []", lines))
    assert betting.pull_odds(path, now=NOW).feeds[0].prices == 6


def test_recorded_replies(exchange, reference, monkeypatch):
    def recorded(name):
        return json.loads(reference(f"data/feed-replies/betfair/{name}.json").read_text())

    (outright,) = recorded("list_market_catalogue_outright")["result"]
    book = next(
        b for b in recorded("list_market_book")["result"] if b["numberOfActiveRunners"] == 6
    )
    # The two were recorded for different markets, so the book borrows the catalogue's ids.
    for runner, entry in zip(book["runners"], outright["runners"], strict=False):
        runner["selectionId"] = entry["selectionId"]
    three_way = recorded("list_market_catalogue_match_odds")["result"][0]
    for listed in (outright, three_way):
        exchange.listed[listed["marketId"]] = listed
        exchange.books[listed["marketId"]] = book | {"marketId": listed["marketId"]}
    feed = exchange.feed | {"market_ids": [outright["marketId"], three_way["marketId"]]}
    assert pulled(**feed).notes == ["Match Odds was left out: set the feed's `market`"]
    assert len({name for name, _ in prices(market="winner")}) == 6
    assert prices(size=102.09, commission=0.05, is_lay=False) == [("Red Bull Salzburg", 1.97)]

    monkeypatch.setattr(exchange, "catalogue", lambda _: recorded("error_no_app_key"))
    assert "NO_APP_KEY" in pulled(**feed).error
