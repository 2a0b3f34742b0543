from datetime import UTC, datetime

import pytest

import betting
from tests.feeds.support import NOW, prices, pulled, stored
from tests.support import draws


@pytest.fixture
def service(serve, monkeypatch):
    monkeypatch.setenv("ODDS_API_KEY", "the-right-key")

    def start(games=(), sports=()):
        def answer(request):
            query = request.query
            if query.get("apiKey") != "the-right-key":
                return 401, {"message": "API key is not valid", "error_code": "INVALID_KEY"}
            if request.path == "/v4/sports":
                return sports
            wanted = "outrights" if "_winner/" in request.path else "h2h"
            if query["markets"] != wanted or not {"regions", "bookmakers"} & query.keys():
                return 422, {"error_code": "INVALID_MARKET_COMBO"}
            assert (query["oddsFormat"], query["dateFormat"]) == ("decimal", "iso")
            return 200, games, {"x-requests-remaining": "499", "x-requests-used": "1"}

        return {"kind": "the-odds-api", "base_url": serve(answer).url + "/v4/"}

    return start


def game(id_, starts, **markets):
    listed = [
        {"key": key, "outcomes": [{"name": name, "price": price} for name, price in book.items()]}
        for key, book in markets.items()
    ]
    bookmaker = {
        "key": "shop",
        "title": "Shop",
        "last_update": "2027-03-05T09:00:00Z",
        "markets": listed,
    }
    return {"id": id_, "commence_time": f"2027-03-05T{starts}:00Z", "bookmakers": [bookmaker]}


def test_matches_with_their_quota_and_without_those_in_play(service):
    games = [
        game("a", "13:00", h2h={"Dee": None, "Ann": 2.2}),
        game("b", "11:00", h2h={"Bea": 2, "Cat": 2}),
    ]
    result = pulled(**service(games), sport="tennis_atp_wimbledon")
    assert result.quota == {"remaining": "499", "used": "1"}
    assert result.notes == ["Shop gives no price for Dee", "in play, so not on offer"]
    assert prices(market="match", opponent="Dee") == prices() == [("Ann", 2.2)]
    (line,) = betting.value("trial.toml", draws=draws([0, 0, 0, 0]), now=NOW).comparison
    assert line.age_hours == 3


def test_an_exchanges_outrights_have_lay_prices_and_commission(service):
    games = [game("a", "13:00", outrights={"Ann": 3}, outrights_lay={"Ann": 3.2})]
    pulled(**service(games), sport="golf_masters_winner")
    assert [(q.market, q.is_lay, q.commission) for q in stored()] == [
        ("winner", False, 0.05),
        ("winner", True, 0.05),
    ]


def test_two_outrights_are_not_merged(service):
    games = [game(id_, "13:00", outrights={"Ann": 3}) for id_ in "ab"]
    assert "would both be" in pulled(**service(games), sport="golf_masters_winner").error


def test_a_wrong_key_is_reported_as_such(service, monkeypatch):
    feed = service()
    monkeypatch.setenv("ODDS_API_KEY", "a-wrong-key")
    assert "INVALID_KEY" in pulled(**feed, sport="tennis").error


def test_recorded_replies(service, reference):
    games = reference("data/feed-replies/the-odds-api/odds_h2h_basketball.json").read_bytes()
    feed = service(games, reference("data/feed-replies/the-odds-api/sports_all.json").read_bytes())
    pulled(**feed, sport="basketball_ncaab", now=datetime(2024, 12, 31, 8, tzinfo=UTC))
    assert prices(bookmaker="FanDuel", opponent="Virginia Cavaliers") == [
        ("NC State Wolfpack", 1.96)
    ]
    assert len(betting.search_markets("the-odds-api", ["tennis"], now=NOW, settings=feed)) == 8
