"""Polymarket: listings from Gamma, and order books from the CLOB."""

from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, Json

from betting.errors import FeedError
from betting.feeds.client import Client, pages
from betting.feeds.feed import BaseUrl, Feed, Found, Part, Snapshot, Text, Time, Win, rival
from betting.markets.kinds import REST_OF_FIELD

PAGE = 100  # Gamma silently holds a page to this
FEE_RATE = 0.05  # the higher of the published sports rates, for a market that gives none
# Start times end in "+00", which is not ISO 8601.
Start = Annotated[
    Time, BeforeValidator(lambda text: f"{text}:00" if str(text).endswith("+00") else text)
]


class Fees(Part):
    rate: float = Field(FEE_RATE, ge=0, le=1)
    exponent: float = Field(1, ge=1)


class Market(Part):
    group_item_title: Text | None = None
    sports_market_type: str | None = None
    outcomes: Json[list[Text]] | None = None
    outcome_prices: Json[list[float]] | None = None
    clob_token_ids: Json[list[str]] | None = None
    active: bool = False
    closed: bool = False
    accepting_orders: bool | None = None
    game_start_time: Start | None = None
    fees_enabled: bool | None = None
    fee_schedule: Fees | None = None


class Event(Part):
    slug: Text
    title: Text
    neg_risk: bool | None = None
    live: bool | None = None
    markets: list[Market] = Field(default_factory=list)


class Level(Part):
    price: float
    size: float


class Book(Part):
    asset_id: str
    timestamp: int = Field(ge=0, lt=10**13)
    bids: list[Level]
    asks: list[Level]


class Polymarket(Feed):
    """Give events' `slugs`, or a `tag` such as `tennis` for all its matches."""

    kind: Literal["polymarket"]
    slugs: list[str] = Field(default_factory=list)
    tag: str = ""
    base_url: BaseUrl = "https://gamma-api.polymarket.com"
    clob_url: BaseUrl = "https://clob.polymarket.com"

    async def pull(self, client: Client, folder: Path, awaited: Collection[str]) -> Snapshot:
        if not self.slugs and not self.tag:
            raise FeedError("it needs `slugs` or a `tag`. See `bet odds search polymarket`.")
        snapshot = Snapshot()
        events = {e.slug: e for e in (await self._tagged(client, self.tag) if self.tag else [])}
        for slug in dict.fromkeys([*self.slugs, *awaited]):
            if slug not in events:
                found = await client.get(f"{self.base_url}/events", list[Event], slug=slug)
                events |= {event.slug: event for event in found if event.slug == slug}
            if slug not in events:
                snapshot.notes.append(f"there is no event {slug}")
        tokens: dict[str, dict[str, Any]] = {}
        for event in events.values():
            for market in event.markets:
                tokens |= self._tokens(snapshot, event, market, client.now)
        await self._read_books(client, snapshot, tokens)
        return snapshot

    async def search(self, client: Client) -> list[Found]:
        if not self.tag:
            raise FeedError("a search needs a tag, as in --set tag=tennis.")
        return [
            Found(e.title, {"slugs": [e.slug], "tag": ""})
            for e in await self._tagged(client, self.tag)
        ]

    async def _tagged(self, client: Client, tag: str) -> list[Event]:
        async def page(offset: int) -> tuple[list[Event], int | None]:
            url = f"{self.base_url}/events"
            found = await client.get(
                url, list[Event], tag_slug=tag, closed="false", limit=PAGE, offset=offset
            )
            return found, offset + PAGE if len(found) == PAGE else None

        return await pages(page, 0)

    def _tokens(
        self, snapshot: Snapshot, event: Event, market: Market, now: datetime
    ) -> dict[str, dict[str, Any]]:
        """Return what each of a market's tradable tokens is a bet on, and note its winner."""
        outcomes, is_match = market.outcomes or [], market.sports_market_type == "moneyline"
        is_outright = event.slug in self.slugs and (event.neg_risk or self.market)
        if is_match and len(outcomes) == 2 and "Yes" not in outcomes:
            names = {outcome: outcome for outcome in outcomes}
        elif is_outright and market.group_item_title and not market.sports_market_type:
            names = {
                "Yes": REST_OF_FIELD
                if market.group_item_title == "Other"
                else market.group_item_title
            }
        else:
            return {}
        if is_match and market.closed and sorted(market.outcome_prices or []) == [0, 1]:
            winner = outcomes[(market.outcome_prices or []).index(1)]
            snapshot.wins.append(Win(f"{event.slug}/{winner}", winner, rival(outcomes, winner)))
        has_started = event.live or (market.game_start_time and market.game_start_time <= now)
        if has_started or market.closed or not market.active or market.accepting_orders is False:
            snapshot.notes.append("closed or in play, so not on offer")
            return {}
        if not market.clob_token_ids:
            snapshot.notes.append(f"{event.title} has no order book")
        fees = (market.fee_schedule or Fees()) if market.fees_enabled else Fees(rate=0)
        return {
            token: {
                "selection": names[outcome],
                "market": "match" if is_match else self.market or "winner",
                "opponent": rival(outcomes, outcome) if is_match else "",
                "fee_rate": fees.rate,
                "fee_exponent": fees.exponent,
                "reference": f"{event.slug}/{names[outcome]}",
            }
            for outcome, token in zip(outcomes, market.clob_token_ids or [], strict=False)
            if outcome in names
        }

    async def _read_books(
        self, client: Client, snapshot: Snapshot, tokens: dict[str, dict[str, Any]]
    ) -> None:
        books: dict[str, Book] = {}
        for start in range(0, len(tokens), PAGE):
            asked = [{"token_id": token} for token in list(tokens)[start : start + PAGE]]
            reply = await client.request(
                "POST", f"{self.clob_url}/books", tolerated=(404,), json=asked
            )
            if reply.status != 404:
                books |= {book.asset_id: book for book in reply.parsed(list[Book])}
        for token, about in tokens.items():
            if (book := books.get(token)) is None:
                snapshot.notes.append(f"{about['selection']} has no order book")
                continue
            at = datetime.fromtimestamp(book.timestamp / 1000, UTC)
            for is_lay, side in ((False, book.asks), (True, book.bids)):
                levels = [(level.price, level.size) for level in side]
                snapshot.add_shares(
                    levels=levels, at=at, bookmaker="Polymarket", is_lay=is_lay, **about
                )
