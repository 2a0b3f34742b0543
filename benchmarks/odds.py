"""Pulling feeds, de-vigging, and looking up stored quotes."""

import os
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

import numpy as np
import shin

import betting
from benchmarks import loopback, worlds
from benchmarks.harness import BET, timed
from betting.records.dates import Stamp
from betting.records.quotes import Quote
from betting.store.quotes import QuoteStore

NOW = datetime(2027, 3, 5, tzinfo=UTC)
RIDERS = worlds.riders(24)


def seconds(job, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return median(times)


def pulls(scratch):
    rng = np.random.default_rng(41)

    def slow_book(request):
        time.sleep(0.2)
        return "selection,odds\n" + "".join(f"{name},{rng.uniform(5, 50):.2f}\n" for name in RIDERS)

    with loopback.serving(slow_book) as server:
        for count in (1, 20):
            path = worlds.write_event(scratch, "knockout", RIDERS)
            feeds = (f'[[feeds]]\nkind = "csv"\nurl = "{server.url}/{n}"\n' for n in range(count))
            path.write_text(path.read_text() + "".join(feeds))
            in_python = seconds(partial(betting.pull_odds, path, now=NOW))
            whole = median(timed(BET, "odds", "pull", "--event", path).seconds for _ in range(5))
            print(
                f"pull {count:2} feeds of 200 ms: {in_python:.2f} s in Python, {whole:.2f} s whole"
            )


def devigging():
    rng = np.random.default_rng(42)
    for runners in (2, 3, 12):
        fair = rng.dirichlet(np.full(runners, 4), 100_000)
        odds = 1 / fair ** rng.uniform(0.9, 0.98, (len(fair), 1))
        books = odds.tolist()
        theirs = seconds(partial(list_of, shin.calculate_implied_probabilities, books), 3)
        ours = seconds(partial(betting.devig, books, "shin"))
        print(f"Shin, {runners:2} runners: {ours:.3f} s; shin {theirs:.2f} s; {theirs / ours:.1f}x")


def list_of(function, items):
    return list(map(function, items))


def lookups(scratch):
    for size in (10_000, 1_000_000):
        os.environ["BET_HOME"] = f"{scratch}/{size}"
        store, minutes = QuoteStore("trial"), size // 100
        for rider in worlds.riders(100):
            times = (Stamp.of(NOW - timedelta(minutes=n)) for n in range(minutes))
            history = [Quote(rider, 2 + n % 50, quoted_at=at) for n, at in enumerate(times)]
            store.record(f"feed {rider}", history, NOW)
        middle = NOW - timedelta(minutes=minutes // 2)
        assert len(store.at(middle)) == 100
        taken = seconds(partial(store.at, middle), 51)
        print(f"100 prices among {size:9,} stored quotes: {1000 * taken:.2f} ms")


def run(scratch):
    pulls(scratch)
    devigging()
    lookups(scratch)
