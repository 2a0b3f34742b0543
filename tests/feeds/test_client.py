import asyncio
import gzip
import logging
import socket
import threading
import time
from pathlib import Path

import pytest

import betting
from tests.feeds.support import NOW, feed_event, prices, pulled
from tests.support import draws

BOOK = "selection,odds\nAnn,2.5\nBea,4\n"
KEY = "s3cret/key+value"


def drip():
    for _ in range(200):
        time.sleep(0.02)
        yield b" "


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (lambda: (401, {"message": "Bad key"}), 'answered 401 ({"message": "Bad key"})', 1),
        (lambda: (404, "<html>gone</html>"), "answered 404. Check", 1),
        (lambda: (503, "busy"), "answered 503 (busy), after 3 tries", 3),
        (lambda: (429, "", {"Retry-After": "3600"}), "wait 3600 s", 1),
        (lambda: (429, "", {"Retry-After": "Fri, 05 Mar 2027 12:10:00 GMT"}), "wait 600 s", 1),
        (lambda: "\n<!DOCTYPE html><p>Log in", "an HTML page instead of data", 1),
        (lambda: '[{"selection": "Ann", "odds": 2.', "cut off or broken", 1),
        (lambda: (200, "[]", {"Content-Length": "999"}), "after 3 tries", 3),
        (lambda: (200, drip()), "did not finish answering in 0.5 s", 1),
        (lambda: (302, "", {"Location": "/again"}), "redirects more than 5 times", 5),
        (lambda: [{"name": "Ann"}], "has no field 'selection'", 1),
        (lambda: [{"selection": "Ann", "odds": 0.5}], "odds is '0.5'", 1),
    ],
)
def test_a_fault_ends_in_a_clear_message(serve, answer, message, requests):
    server = serve(lambda _: answer())
    assert message in pulled(kind="json", url=server.url, timeout=0.5).error
    assert len(server.requests) == requests


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_reply_past_50_mb_is_dropped(serve, is_packed):
    huge = b" " * 51_000_000
    answer = (
        (200, gzip.compress(huge, 1), {"Content-Encoding": "gzip"}) if is_packed else (200, huge)
    )
    assert "more than 50 MB" in pulled(kind="csv", url=serve(lambda _: answer).url).error


def test_a_closed_port_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert f"could not reach {address}" in pulled(kind="csv", url=f"http://{address}").error


def test_retry_after_is_obeyed(serve):
    times = []

    def answer(_):
        times.append(time.monotonic())
        return BOOK if len(times) > 1 else (429, "", {"Retry-After": "0.3"})

    assert pulled(kind="csv", url=serve(answer).url).prices == 2
    assert times[1] - times[0] >= 0.3


def test_feeds_are_pulled_at_once(serve):
    all_here = threading.Barrier(20, timeout=10)
    server = serve(lambda _: BOOK if all_here.wait() >= 0 else "")
    path = feed_event(*({"kind": "csv", "url": f"{server.url}/{n}"} for n in range(20)))
    assert [feed.prices for feed in betting.pull_odds(path, now=NOW).feeds] == [2] * 20


def test_a_failing_feed_is_named_and_leaves_all_prices_in_place(serve, bet):
    answers = {"/good": BOOK, "/flaky": "selection,odds\nCat,9"}
    server = serve(lambda request: answers[request.path])
    path = feed_event(*({"kind": "csv", "name": n[1:], "url": server.url + n} for n in answers))
    assert bet("odds", "pull", "--event", path).code == 0
    answers["/flaky"] = (500, "")
    ran = bet("odds", "pull", "--event", path)
    assert ran.code == 1
    assert "good: 2 prices, 0 changes" in ran.out
    assert "flaky failed" in ran.err
    assert prices() == [("Ann", 2.5), ("Bea", 4), ("Cat", 9)]
    draws([0, 0, 0, 0]).to_csv("draws.csv", index=False)
    (warning,) = bet("value", "--event", path, "--draws", "draws.csv", "--json").json["warnings"]
    assert warning.startswith("The last pull failed for flaky")


@pytest.mark.parametrize("status", [200, 401, 500])
def test_a_key_shows_nowhere_even_when_the_service_echoes_it(
    serve, bet, monkeypatch, caplog, status
):
    monkeypatch.setenv("MY_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server = serve(lambda r: (status, f"selection,odds\n{r.headers['X-Key']},2", {"X-Echo": KEY}))
    path = feed_event(
        {"kind": "csv", "url": server.url + "/?k=${MY_KEY}", "headers": {"X-Key": "${MY_KEY}"}}
    )
    shown = [bet("odds", command, "--event", path, "--json") for command in ("pull", "show")]
    assert server.requests[0].headers["X-Key"] == KEY
    assert "s3cret" not in repr(shown) + caplog.text
    assert b"s3cret" not in Path("home/bet.sqlite").read_bytes()


def test_a_redirect_is_followed_unless_it_would_take_a_key_to_another_host(serve, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    other = serve(lambda _: BOOK)
    first = serve(lambda _: (307, "", {"Location": other.url}))
    keyed = pulled(kind="csv", url=first.url, headers={"X-Key": "${MY_KEY}"})
    assert "never sent to another host" in keyed.error
    assert other.requests == []
    assert pulled(kind="csv", url=first.url).prices == 2


def test_a_key_is_needed_and_is_never_sent_unencrypted(serve, monkeypatch):
    server = serve(lambda _: BOOK)
    feed = {"kind": "csv", "url": server.url + "/?k=${MY_KEY}"}
    assert "MY_KEY is not set" in pulled(**feed).error
    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.setattr("betting.feeds.client.LOOPBACK", ())
    assert "Use https://" in pulled(**feed).error
    assert server.requests == []


def test_pulling_works_inside_a_running_loop_as_in_a_notebook(serve):
    async def cell():
        return pulled(kind="csv", url=serve(lambda _: BOOK).url)

    assert asyncio.run(cell()).prices == 2


def test_only_pulling_touches_the_network(serve, bet):
    server = serve(lambda _: BOOK)
    draws([0, 0, 0, 0]).to_csv("draws.csv", index=False)
    given = ("--event", feed_event({"kind": "csv", "url": server.url}), "--draws", "draws.csv")
    assert [bet(*c, *given).code for c in (["simulate"], ["value"], ["odds", "show"])] == [0] * 3
    assert server.requests == []
