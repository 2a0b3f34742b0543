"""Reading feeds' settings, and running them side by side so that none can fail another."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from datetime import datetime
from functools import cache
from pathlib import Path
from ssl import SSLContext
from threading import Thread
from typing import Any, TypeAlias, TypeVar

import httpx

from betting.errors import BetError, FeedError, InputError, choices
from betting.feeds.betfair import Betfair
from betting.feeds.client import SECRETS, Client
from betting.feeds.documents import DocumentFeed
from betting.feeds.feed import Feed
from betting.feeds.kalshi import Kalshi
from betting.feeds.kambi import Kambi
from betting.feeds.odds_api import OddsApi
from betting.feeds.polymarket import Polymarket
from betting.records import documents
from betting.records.tables import tidy

T = TypeVar("T")
Job: TypeAlias = tuple[Feed, Callable[[Client], Awaitable[T]]]

KINDS: dict[str, type[Feed]] = {
    "csv": DocumentFeed,
    "json": DocumentFeed,
    "the-odds-api": OddsApi,
    "betfair": Betfair,
    "kambi": Kambi,
    "polymarket": Polymarket,
    "kalshi": Kalshi,
}
TIMEOUTS_A_PULL = 10  # how many of its time-outs a feed's pages and retries may add up to


def feed_of(settings: Mapping[str, Any], place: str | Path) -> Feed:
    """Validate one `[[feeds]]` table."""
    kind = str(settings.get("kind", ""))
    if kind not in KINDS:
        raise InputError(f"{place}: there is no kind of feed {kind!r}. {choices(kind, KINDS)}")
    return documents.validate(KINDS[kind], dict(settings), place)


def run_all(jobs: Sequence[Job[T]], now: datetime, memory: dict[str, Any]) -> list[T | FeedError]:
    """Run feeds' jobs at once, and return what each gave or why it failed."""

    async def guarded(job: Job[T], client: Client) -> T | FeedError:
        feed, work = job
        try:
            async with asyncio.timeout(TIMEOUTS_A_PULL * feed.timeout):
                return await work(client)
        except TimeoutError:
            return FeedError(
                f"it took over {TIMEOUTS_A_PULL * feed.timeout:g} s in all. Narrow it."
            )
        except Exception as error:  # even a bug must spare the other feeds, and show no key
            said = str(error) if isinstance(error, BetError) else f"unexpected {error!r}"
            return FeedError(tidy(SECRETS.hide(said)))

    async def together() -> list[T | FeedError]:
        locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        async with httpx.AsyncClient(verify=_certificates(), timeout=None) as http:
            clients = (Client(http, now, feed.timeout, memory, locks) for feed, _ in jobs)
            return await asyncio.gather(*map(guarded, jobs, clients))

    outcome: Future[list[T | FeedError]] = Future()

    def in_its_own_loop() -> None:
        try:
            outcome.set_result(asyncio.run(together()))
        except Exception as bug:
            outcome.set_exception(bug)

    # A notebook already runs a loop in this thread, and a daemon does not hold up Ctrl-C.
    Thread(target=in_its_own_loop, daemon=True).start()
    return outcome.result()


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
