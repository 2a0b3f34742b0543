"""The Odds API, version 4."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from betting.errors import FeedError
from betting.feeds.client import Client
from betting.feeds.feed import BaseUrl, Feed, Found, Part, Snapshot, Text, Time, rival

EXCHANGE_COMMISSION = 0.05  # the reply does not give it, so we assume a common high rate


class Outcome(Part):
    name: Text
    price: float | None = None


class Market(Part):
    key: str
    last_update: Time | None = None
    outcomes: list[Outcome]


class Bookmaker(Part):
    key: str
    title: Text
    last_update: Time | None = None
    markets: list[Market]


class Game(Part):
    id: str
    commence_time: Time
    bookmakers: list[Bookmaker]


class Sport(Part):
    key: Text
    group: Text
    title: Text
    active: bool
    has_outrights: bool


class OddsApi(Feed):
    """`commission` is by bookmaker key. A `market` other than `match` asks for outrights."""

    kind: Literal["the-odds-api"]
    sport: str = ""
    regions: str = "eu"
    bookmakers: list[str] = Field(default_factory=list)
    event_ids: list[str] = Field(default_factory=list)
    commission: dict[str, Annotated[float, Field(ge=0, lt=1)]] = Field(default_factory=dict)
    key_variable: str = "ODDS_API_KEY"
    base_url: BaseUrl = "https://api.the-odds-api.com/v4"
    every: float = Field(300, ge=1)  # each pull spends credits

    async def pull(self, client: Client, folder: Path, awaited: Collection[str]) -> Snapshot:
        if not self.sport:
            raise FeedError("it needs a `sport`. See `bet odds search the-odds-api`.")
        ours = self.market or ("winner" if self.sport.endswith("_winner") else "match")
        theirs = "h2h" if ours == "match" else "outrights"
        where = (
            {"bookmakers": ",".join(self.bookmakers)}
            if self.bookmakers
            else {"regions": self.regions}
        )
        params = {"markets": theirs, "oddsFormat": "decimal", "dateFormat": "iso", **where}
        params |= {"eventIds": ",".join(self.event_ids)} if self.event_ids else {}
        params["apiKey"] = client.secret(self.key_variable)
        reply = await client.request(
            "GET", f"{self.base_url}/sports/{self.sport}/odds", params=params
        )
        counts = {
            name: reply.headers.get(f"x-requests-{name}", "")
            for name in ("remaining", "used", "last")
        }
        snapshot = Snapshot(
            quota={n: c for n, c in counts.items() if c.replace(".", "").isdecimal()}
        )
        for game in reply.parsed(list[Game]):
            if game.commence_time <= client.now:
                snapshot.notes.append("in play, so not on offer")
                continue
            for bookmaker in game.bookmakers:
                self._read(snapshot, game, bookmaker, ours, theirs)
        return snapshot

    def _read(
        self, snapshot: Snapshot, game: Game, bookmaker: Bookmaker, ours: str, theirs: str
    ) -> None:
        is_exchange = any(market.key.endswith("_lay") for market in bookmaker.markets)
        is_exchange |= bookmaker.key.startswith(("betfair_ex", "smarkets", "matchbook"))
        for market in bookmaker.markets:
            names = [outcome.name for outcome in market.outcomes]
            if market.key.removesuffix("_lay") != theirs:
                continue
            if ours == "match" and len(names) != 2:
                snapshot.notes.append("a match without just two outcomes was left out")
                continue
            for outcome in market.outcomes:
                snapshot.add(
                    outcome.name,
                    outcome.price,
                    market.last_update or bookmaker.last_update,
                    market=ours,
                    bookmaker=bookmaker.title,
                    opponent=rival(names, outcome.name) if ours == "match" else "",
                    is_lay=market.key.endswith("_lay"),
                    commission=self.commission.get(
                        bookmaker.key, EXCHANGE_COMMISSION * is_exchange
                    ),
                    reference=f"{game.id}/",
                )

    async def search(self, client: Client) -> list[Found]:
        key = client.secret(self.key_variable)
        sports = await client.get(f"{self.base_url}/sports", list[Sport], apiKey=key, all="true")
        return [
            Found(
                f"{sport.group}: {sport.title}{'' if sport.active else ' (out of season)'}",
                {"sport": sport.key, "market": "winner" if sport.has_outrights else "match"},
            )
            for sport in sports
        ]
