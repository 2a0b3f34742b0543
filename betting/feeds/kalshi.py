"""Kalshi, where each runner has a yes-or-no market of its own."""

import asyncio
from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import Field

from betting.errors import FeedError
from betting.feeds.client import Client, pages
from betting.feeds.feed import DEPTH, BaseUrl, Feed, Found, Part, Snapshot, Text, Time, Win, rival

TAKER_FEE = 0.07
PLAY_BEFORE_DUE, PLAY_AFTER_DUE = timedelta(hours=4), timedelta(hours=12)
BOOKS_AT_ONCE, SECONDS_A_BATCH = 10, 0.5  # a basic account may make 20 calls a second


class Market(Part):
    ticker: Text
    yes_sub_title: Text
    status: Text
    result: str = ""
    expected_expiration_time: Time | None = None

    def may_be_in_play(self, now: datetime) -> bool:
        """Kalshi gives no start time, so go by when it expects the match to be over."""
        due = self.expected_expiration_time
        return due is not None and due - PLAY_BEFORE_DUE <= now <= due + PLAY_AFTER_DUE


class Event(Part):
    event_ticker: Text
    title: Text = ""
    markets: list[Market] | None = None


class Events(Part):
    events: list[Event]
    cursor: str | None = None


class Markets(Part):
    markets: list[Market]
    cursor: str | None = None


class Bids(Part):
    yes_dollars: list[tuple[float, float]] | None = None
    no_dollars: list[tuple[float, float]] | None = None


class Book(Part):
    orderbook_fp: Bids | None


class Kalshi(Feed):
    """Give `event_tickers`, or a `series` such as `KXATPMATCH` for all its matches."""

    kind: Literal["kalshi"]
    event_tickers: list[str] = Field(default_factory=list)
    series: str = ""
    fee_multiplier: float = Field(1, ge=0, le=10)
    base_url: BaseUrl = "https://external-api.kalshi.com/trade-api/v2"

    async def pull(self, client: Client, folder: Path, awaited: Collection[str]) -> Snapshot:
        if not self.event_tickers and not self.series:
            raise FeedError("it needs `event_tickers` or a `series`. See `bet odds search kalshi`.")
        listed = await self._open_events(client) if self.series else []
        events = {event.event_ticker: event.markets or [] for event in listed}
        for ticker in dict.fromkeys([*self.event_tickers, *awaited]):
            events[ticker] = events.get(ticker) or await self._markets(client, ticker)
        snapshot = Snapshot(
            notes=["Kalshi does not say what is in play: give the event's [starts]"]
        )
        tradable = [
            pair for item in events.items() for pair in self._tradable(snapshot, client.now, *item)
        ]
        for start in range(0, len(tradable), BOOKS_AT_ONCE):
            await asyncio.sleep(SECONDS_A_BATCH * bool(start))
            batch = tradable[start : start + BOOKS_AT_ONCE]
            await asyncio.gather(*(self._read_book(client, snapshot, *pair) for pair in batch))
        return snapshot

    async def search(self, client: Client) -> list[Found]:
        if not self.series:
            raise FeedError("a search needs a series, as in --set series=KXCYCLING.")
        events = await self._open_events(client)
        return [Found(e.title, {"event_tickers": [e.event_ticker], "series": ""}) for e in events]

    def _tradable(
        self, snapshot: Snapshot, now: datetime, ticker: str, markets: list[Market]
    ) -> list[tuple[Market, dict[str, str]]]:
        names = [market.yes_sub_title for market in markets]
        # Only the ticker tells a match from an outright that is down to two, or from a podium.
        ours = self.market or ("match" if "MATCH" in ticker.partition("-")[0] else "")
        if not markets:
            snapshot.notes.append(f"there is no event {ticker}")
        elif not ours or (ours == "match" and len(names) != 2):
            snapshot.notes.append(f"{ticker} was left out: set the feed's `market`")
            return []
        tradable = []
        for market in markets:
            opponent = rival(names, market.yes_sub_title) if ours in ("match", "ahead") else ""
            about = {"market": ours, "opponent": opponent, "reference": f"{ticker}/{market.ticker}"}
            if market.result == "yes" and market.status in ("determined", "finalized"):
                snapshot.wins.append(Win(about["reference"], market.yes_sub_title, opponent))
            if market.status == "active" and not (ours == "match" and market.may_be_in_play(now)):
                tradable.append((market, about))
        if len(tradable) < len(markets):
            snapshot.notes.append("paused, closed or perhaps in play, so not on offer")
        return tradable

    async def _read_book(
        self, client: Client, snapshot: Snapshot, market: Market, about: dict[str, str]
    ) -> None:
        book = await client.get(
            f"{self.base_url}/markets/{market.ticker}/orderbook", Book, depth=DEPTH
        )
        bids, rate = book.orderbook_fp or Bids(), TAKER_FEE * self.fee_multiplier
        # The book holds only bids, and a bid for No is an offer of Yes.
        asks = [(round(1 - price, 6), count) for price, count in bids.no_dollars or []]
        for is_lay, levels in ((False, asks), (True, bids.yes_dollars or [])):
            snapshot.add_shares(
                market.yes_sub_title, levels, rate, 1, bookmaker="Kalshi", is_lay=is_lay, **about
            )

    async def _open_events(self, client: Client) -> list[Event]:
        async def page(cursor: str | None) -> tuple[list[Event], str | None]:
            found = await client.get(
                f"{self.base_url}/events",
                Events,
                series_ticker=self.series,
                status="open",
                with_nested_markets="true",
                limit=200,
                cursor=cursor,
            )
            return found.events, found.cursor

        return await pages(page)

    async def _markets(self, client: Client, ticker: str) -> list[Market]:
        async def page(cursor: str | None) -> tuple[list[Market], str | None]:
            url = f"{self.base_url}/markets"
            found = await client.get(url, Markets, event_ticker=ticker, limit=1000, cursor=cursor)
            return found.markets, found.cursor

        return await pages(page)
