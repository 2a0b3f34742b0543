"""The Betfair Exchange, through its JSON-RPC interface."""

import asyncio
from collections.abc import Collection
from datetime import timedelta
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from betting.errors import FeedError
from betting.feeds.client import ATTEMPTS, FIRST_BACKOFF_SECONDS, SECRETS, Client
from betting.feeds.feed import BaseUrl, Feed, Found, Part, Snapshot, Text, Win, rival

T = TypeVar("T")

MAX_WEIGHT = 200  # of a request: a description weighs 1, and best offers 5 for each 3 levels
MAX_LISTED = 1000
RENEW_AFTER = timedelta(minutes=10)  # the shortest sessions, Italy's, last 20
EXPIRED = ("INVALID_SESSION_INFORMATION", "NO_SESSION")
PASSING = ("TOO_MANY_REQUESTS", "SERVICE_BUSY", "TIMEOUT_ERROR", "UNEXPECTED_ERROR")
MARKETS = {
    "MATCH_ODDS": "match",
    "TOURNAMENT_WINNER": "winner",
    "OUTRIGHT_WINNER": "winner",
    "WINNER": "winner",
}
TENNIS, CYCLING = "2", "11"


class Login(Part):
    status: Text
    token: str | None = None
    error: Text | None = None


class Fault(Part):
    message: Text = ""
    data: dict[str, Any] = Field(default_factory=dict)

    @property
    def code(self) -> str:
        details = self.data.get(str(self.data.get("exceptionname")))
        return str(details.get("errorCode") if isinstance(details, dict) else self.message)


class Answer(Part, Generic[T]):
    result: list[T] | None = None
    error: Fault | None = None


class Named(Part):
    name: Text = ""


class Description(Part):
    market_type: Text = ""
    market_base_rate: float = Field(5, ge=0, lt=100)


class Entry(Part):
    selection_id: int
    runner_name: Text


class Listed(Part):
    market_id: Text
    market_name: Text
    event: Named = Field(default_factory=Named)
    description: Description = Field(default_factory=Description)
    runners: list[Entry] = Field(default_factory=list)


class Level(Part):
    price: float | None
    size: float


class Ladders(Part):
    available_to_back: list[Level] = Field(default_factory=list)
    available_to_lay: list[Level] = Field(default_factory=list)


class Runner(Part):
    selection_id: int
    status: str
    ex: Ladders = Field(default_factory=Ladders)


class Book(Part):
    market_id: Text
    status: Text
    inplay: bool = False
    is_market_data_delayed: bool = False
    number_of_winners: int = 1
    runners: list[Runner]


class Betfair(Feed):
    """Give `market_ids`, or a `filter` as Betfair's listMarketCatalogue takes it."""

    kind: Literal["betfair"]
    market_ids: list[str] = Field(default_factory=list)
    filter: dict[str, Any] = Field(default_factory=dict)
    depth: int = Field(3, ge=1, le=10)
    currency: str | None = None
    commission: float | None = Field(None, ge=0, lt=1)
    base_url: BaseUrl = "https://api.betfair.com/exchange/betting"
    login_url: BaseUrl = "https://identitysso.betfair.com/api"

    async def pull(self, client: Client, folder: Path, awaited: Collection[str]) -> Snapshot:
        if not self.market_ids and not self.filter:
            raise FeedError("it needs `market_ids` or a `filter`. See `bet odds search betfair`.")
        ids = self.market_ids or [m.market_id for m in await self._catalogue(client, self.filter)]
        listed: dict[str, Listed] = {}
        for batch in _batches(ids, MAX_WEIGHT):
            described = await self._catalogue(client, {"marketIds": batch}, is_full=True)
            listed |= {market.market_id: market for market in described}
        wanted = list(dict.fromkeys([*ids, *awaited]))
        books = await self._books(client, wanted)
        # A request that mixes open and closed markets silently leaves the closed ones out.
        books |= await self._books(client, [id_ for id_ in wanted if id_ not in books])
        snapshot = Snapshot(notes=[f"there is no market {id_}" for id_ in ids if id_ not in books])
        for book in books.values():
            self._read(snapshot, book, listed.get(book.market_id))
        return snapshot

    async def search(self, client: Client) -> list[Found]:
        usual = {"eventTypeIds": [TENNIS, CYCLING], "marketTypeCodes": list(MARKETS)}
        return [
            Found(f"{market.event.name}: {market.market_name}", {"market_ids": [market.market_id]})
            for market in await self._catalogue(client, self.filter or usual)
        ]

    def _read(self, snapshot: Snapshot, book: Book, listed: Listed | None) -> None:
        winners = (runner for runner in book.runners if runner.status == "WINNER")
        snapshot.wins += [Win(f"{book.market_id}/{runner.selection_id}") for runner in winners]
        if book.status != "OPEN" or book.inplay or listed is None:
            state = "in play" if book.status == "OPEN" and book.inplay else book.status.lower()
            snapshot.notes.append(
                f"{book.market_id} is {state if listed or state != 'open' else 'unlisted'}"
            )
            return
        ours = self.market or MARKETS.get(listed.description.market_type)
        names = {entry.selection_id: entry.runner_name for entry in listed.runners}
        is_unclear = not self.market and book.number_of_winners != 1
        if not ours or is_unclear or (ours in ("match", "ahead") and len(names) != 2):
            snapshot.notes.append(f"{listed.market_name} was left out: set the feed's `market`")
            return
        if book.is_market_data_delayed:
            snapshot.notes.append("this key's prices are delayed by up to three minutes")
        base_rate = listed.description.market_base_rate / 100
        for runner in (r for r in book.runners if r.status == "ACTIVE" and r.selection_id in names):
            name = names[runner.selection_id]
            for is_lay, ladder in enumerate(
                (runner.ex.available_to_back, runner.ex.available_to_lay)
            ):
                for level in (level for level in ladder if level.size > 0):
                    snapshot.add(
                        name,
                        level.price,
                        market=ours,
                        bookmaker="Betfair",
                        opponent=rival(list(names.values()), name)
                        if ours in ("match", "ahead")
                        else "",
                        is_lay=bool(is_lay),
                        size=level.size,
                        commission=base_rate if self.commission is None else self.commission,
                        reference=f"{book.market_id}/{runner.selection_id}",
                    )

    async def _catalogue(
        self, client: Client, filter_: dict[str, Any], is_full: bool = False
    ) -> list[Listed]:
        projection = ["EVENT", *["RUNNER_DESCRIPTION", "MARKET_DESCRIPTION"] * is_full]
        most = MAX_WEIGHT if is_full else MAX_LISTED
        params = {"filter": filter_, "marketProjection": projection, "maxResults": most}
        listed = await self._call(client, "listMarketCatalogue", Answer[Listed], params)
        if len(listed) >= MAX_LISTED:  # there is no paging, so the rest would silently be missing
            raise FeedError(f"{MAX_LISTED:,} or more markets fit. Narrow the `filter`.")
        return listed

    async def _books(self, client: Client, ids: list[str]) -> dict[str, Book]:
        projection = {
            "priceData": ["EX_BEST_OFFERS"],
            "exBestOffersOverrides": {"bestPricesDepth": self.depth},
            "virtualise": True,  # the prices that the site shows, and that a bet would get
        }
        params = {"priceProjection": projection} | (
            {"currencyCode": self.currency} if self.currency else {}
        )
        books: dict[str, Book] = {}
        for batch in _batches(ids, MAX_WEIGHT * 3 // (5 * max(self.depth, 3))):
            found = await self._call(
                client, "listMarketBook", Answer[Book], params | {"marketIds": batch}
            )
            books |= {book.market_id: book for book in found}
        return books

    async def _call(
        self, client: Client, operation: str, schema: type[Answer[T]], params: dict[str, Any]
    ) -> list[T]:
        body = {
            "jsonrpc": "2.0",
            "method": f"SportsAPING/v1.0/{operation}",
            "params": params,
            "id": 1,
        }
        refused = None
        for attempt in range(ATTEMPTS):
            headers = await self._session(client, refused)
            url = f"{self.base_url}/json-rpc/v1"
            answer = (await client.request("POST", url, json=body, headers=headers)).parsed(schema)
            if answer.result is not None:
                return answer.result
            code = answer.error.code if answer.error else "no result"
            if code in EXPIRED and not refused:  # only once: many logins earn a ban
                refused = headers["X-Authentication"]
            elif code in PASSING:
                await asyncio.sleep(FIRST_BACKOFF_SECONDS * 2**attempt)
            else:
                break
        raise FeedError(f"Betfair refused {operation} with {code}.")

    async def _session(self, client: Client, refused: str | None) -> dict[str, str]:
        """Return headers with a live token. One session, held only in memory, serves all feeds."""
        headers = {"X-Application": client.secret("BETFAIR_APP_KEY"), "Accept": "application/json"}
        async with client.locks[self.login_url]:
            token, renewed = client.memory.get(self.login_url, (None, client.now))
            if token and token != refused and client.now - renewed > RENEW_AFTER:
                signed = headers | {"X-Authentication": token}
                reply = await client.request("POST", f"{self.login_url}/keepAlive", headers=signed)
                token = token if reply.parsed(Login).status == "SUCCESS" else None
                renewed = client.now
            if not token or token == refused:
                token, renewed = await self._log_in(client, headers), client.now
            client.memory[self.login_url] = token, renewed
        return headers | {"X-Authentication": token}

    async def _log_in(self, client: Client, headers: dict[str, str]) -> str:
        failed = f"{self.login_url} failed"
        if failed not in client.memory:  # repeating a wrong password would lock the account
            form = {
                name: client.secret(f"BETFAIR_{name.upper()}") for name in ("username", "password")
            }
            reply = await client.request(
                "POST", f"{self.login_url}/login", data=form, headers=headers
            )
            login = reply.parsed(Login, with_secrets=True)
            if login.status == "SUCCESS" and login.token:
                return SECRETS.add(login.token)
            client.memory[failed] = login.error or login.status
        raise FeedError(
            f"Betfair refused the login with {client.memory[failed]}. Check BETFAIR_USERNAME, "
            "BETFAIR_PASSWORD and BETFAIR_APP_KEY."
        )


def _batches(ids: list[str], size: int) -> list[list[str]]:
    return [ids[start : start + size] for start in range(0, len(ids), size)]
