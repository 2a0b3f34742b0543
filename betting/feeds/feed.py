"""What every adapter is, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from betting.errors import InputError
from betting.feeds.client import Client
from betting.records.dates import Stamp, zoned
from betting.records.documents import Document
from betting.records.odds import MAX_DECIMAL_ODDS
from betting.records.quotes import Quote
from betting.records.tables import tidy

Text = Annotated[str, AfterValidator(tidy)]
Time = Annotated[datetime, AfterValidator(zoned)]
BaseUrl = Annotated[str, AfterValidator(lambda url: url.rstrip("/"))]
DEPTH = 5  # levels kept on each side of an exchange's book


class Part(BaseModel):
    """A piece of a service's reply. Fields that we do not name are ignored."""

    model_config = ConfigDict(
        defer_build=True,
        alias_generator=to_camel,
        populate_by_name=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


class Win(NamedTuple):
    """A closed market's winner: the `reference` of its quotes, and the names if they are known."""

    reference: str
    winner: str = ""
    loser: str = ""


class Found(NamedTuple):
    """A market that a search found, and the feed's keys that select it."""

    title: str
    settings: dict[str, Any]


@dataclass
class Snapshot:
    """All that a feed has on offer. Whatever is suspended, in play or removed is left out."""

    quotes: list[Quote] = field(default_factory=list)
    wins: list[Win] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    quota: dict[str, str] = field(default_factory=dict)

    def add(
        self, selection: str, odds: float | None, at: datetime | None = None, **more: Any
    ) -> None:
        """Add a quote or, if its price is missing or impossible, a note that says so."""
        if odds is None or not 1 < odds <= MAX_DECIMAL_ODDS:
            given = "no price" if odds is None else f"the impossible price {odds:g}"
            self.notes.append(f"{more['bookmaker']} gives {given} for {selection}")
        else:
            self.quotes.append(
                Quote(selection, odds, quoted_at=Stamp.of(at) if at else None, **more)
            )

    def add_shares(
        self,
        selection: str,
        levels: Iterable[tuple[float, float]],
        fee_rate: float,
        fee_exponent: float = 1,
        **more: Any,
    ) -> None:
        """Add one side of a book of (price, count) for shares that pay 1. Bids are lay prices."""
        traded = (level for level in levels if 0 < level[0] < 1 and level[1] > 0)
        for price, shares in sorted(traded, reverse=more["is_lay"])[:DEPTH]:
            fee = fee_rate * (price * (1 - price)) ** fee_exponent
            self.add(selection, 1 / price, size=price * shares, fee=fee, **more)


class Feed(Document, ABC):
    """A `[[feeds]]` table of an event file. `market` overrides our reading of the service's."""

    kind: str
    name: str = ""
    market: str = ""
    timeout: float = Field(20, gt=0, le=600)
    every: float = Field(30, ge=1)  # seconds between pulls under --watch

    @property
    def rest_seconds(self) -> float:
        """The least time between pulls, even those that the user asks for."""
        return 0

    @abstractmethod
    async def pull(self, client: Client, folder: Path, awaited: Collection[str]) -> Snapshot:
        """Fetch prices. `awaited` are the service's ids of matches whose result we lack."""

    async def search(self, client: Client) -> list[Found]:
        """Return the service's markets."""
        raise InputError(f"A {self.kind} feed has nothing to search. Give its url.")


def rival(names: Sequence[str], name: str) -> str:
    """Return the other of two names, or nothing if there are not just two."""
    return names[names[0] == name] if len(names) == 2 else ""
