"""The HTTP client that all feeds share: bounded in time, size and retries, and silent on keys."""

import asyncio
import json
import logging
import os
import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

import httpx
from pydantic import TypeAdapter, ValidationError

from betting.errors import FeedError
from betting.records.dates import zoned
from betting.records.tables import tidy

T = TypeVar("T")

MAX_BYTES = 50_000_000
ATTEMPTS, MAX_REDIRECTS, MAX_PAGES = 3, 5, 100
FIRST_BACKOFF_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 30
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
LOOPBACK = ("localhost", "127.0.0.1", "::1")
LONG_SECRET = 8  # a shorter one could be part of a name, so it is hidden only in messages
HIDDEN = "***"


class Secrets(logging.Filter):
    """Every key that has been read, so that no message or log line can show one."""

    def __init__(self) -> None:
        super().__init__()
        self._spellings: set[str] = set()

    def add(self, secret: str) -> str:
        self._spellings |= {secret, quote(secret), quote_plus(secret), json.dumps(secret)[1:-1]} - {
            ""
        }
        return secret

    def hide(self, text: str, even_short: bool = True) -> str:
        for secret in sorted(self._spellings, key=len, reverse=True):
            if len(secret) >= LONG_SECRET:
                text = text.replace(secret, HIDDEN)
            elif even_short:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, text)
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.hide(record.getMessage()), ()
        return True


SECRETS = Secrets()
for _logger in ("httpx", "httpcore.http11"):  # they log whole URLs and replies' headers
    logging.getLogger(_logger).addFilter(SECRETS)


@dataclass(frozen=True)
class Reply:
    place: str
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def text(self) -> str:
        return SECRETS.hide(self.body.decode("utf-8-sig", errors="replace"), even_short=False)

    def parsed(self, schema: type[T], with_secrets: bool = False) -> T:
        """Return the JSON body in the expected shape, by default with any echoed key hidden."""
        try:
            return TypeAdapter(schema).validate_json(self.body if with_secrets else self.text)
        except ValidationError as error:
            problem = error.errors()[0]
            if problem["type"] == "json_invalid":
                raise FeedError(f"{self.place} sent JSON that is cut off or broken.") from None
            where = ".".join(map(str, problem["loc"])) or "the top"
            raise FeedError(
                f"{self.place} sent an unexpected reply at {where}: {problem['msg']}."
            ) from None


@dataclass
class Client:
    """One feed's use of the shared connections during one pull.

    `memory` outlives the pull, for sessions. `locks` are shared by the feeds of one pull.
    """

    http: httpx.AsyncClient
    now: datetime
    timeout_seconds: float
    memory: dict[str, Any]
    locks: dict[str, asyncio.Lock]
    has_secrets: bool = field(default=False, init=False)

    def secret(self, variable: str) -> str:
        """Return a key from the environment, which is the only place that one may come from."""
        value = os.environ.get(variable, "").strip()
        if not value:
            raise FeedError(f"the environment variable {variable} is not set. Export it.")
        self.has_secrets = True
        return SECRETS.add(value)

    async def get(self, url: str, schema: type[T], **params: str | int | None) -> T:
        given = {name: value for name, value in params.items() if value is not None}
        return (await self.request("GET", url, params=given)).parsed(schema)

    async def request(
        self, method: str, url: str, tolerated: tuple[int, ...] = (), **content: Any
    ) -> Reply:
        """Return a successful reply, trying again after a fault that may pass."""
        for attempt in range(1, ATTEMPTS + 1):
            wait = FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
            try:
                reply = await self._follow(self._build(method, url, content))
            except httpx.RequestError as error:
                fault = f"could not reach {_place(httpx.URL(url))}: {_said(error)}"
            else:
                if reply.status < 300 or reply.status in tolerated:
                    return _unless_a_page(reply)
                fault = f"{reply.place} answered {reply.status}{_reason(reply)}"
                wait = self._retry_after(reply.headers, wait)
                if reply.status not in PASSING_STATUSES or wait > LONGEST_WAIT_SECONDS:
                    raise FeedError(f"{fault}. {_remedy(reply.status, wait)}")
            if attempt < ATTEMPTS:
                await asyncio.sleep(wait)
        raise FeedError(f"{fault}, after {ATTEMPTS} tries. Try again later.")

    def _build(self, method: str, url: str, content: Mapping[str, Any]) -> httpx.Request:
        try:
            request = self.http.build_request(method, url, **content)
        except (httpx.InvalidURL, UnicodeError):
            raise FeedError("its address or key has characters that cannot be sent.") from None
        if request.url.scheme not in ("http", "https") or not request.url.host:
            raise FeedError("its address must start with https:// or http://.")
        if self.has_secrets and request.url.scheme == "http" and request.url.host not in LOOPBACK:
            raise FeedError(f"{_place(request.url)} would get a key unencrypted. Use https://.")
        return request

    async def _follow(self, request: httpx.Request) -> Reply:
        place = _place(request.url)
        try:
            # One deadline for the whole exchange, since a drip of bytes never trips a read's.
            async with asyncio.timeout(self.timeout_seconds):
                for _ in range(MAX_REDIRECTS):
                    response = await self.http.send(request, stream=True)
                    try:
                        if response.next_request is None:
                            body = await _read(response, place)
                            return Reply(place, response.status_code, response.headers, body)
                    finally:
                        await response.aclose()
                    self.check_destination(request.url, response.next_request.url)
                    request = response.next_request
        except TimeoutError:
            raise FeedError(
                f"{place} did not finish answering in {self.timeout_seconds:g} s. Try again, or "
                "raise the feed's `timeout`."
            ) from None
        raise FeedError(f"{place} redirects more than {MAX_REDIRECTS} times. Check its address.")

    def check_destination(self, source: httpx.URL, destination: httpx.URL) -> None:
        """Refuse to let a service send our keys on to another host."""
        moved = (source.scheme, source.netloc) != (destination.scheme, destination.netloc)
        if moved and self.has_secrets:
            raise FeedError(
                f"{_place(source)} points on to {destination.netloc.decode()}, and keys are never "
                "sent to another host. If you trust it, make it the feed's address."
            )

    def _retry_after(self, headers: httpx.Headers, otherwise: float) -> float:
        asked = headers.get("retry-after", "")
        try:
            if asked.replace(".", "", 1).isdecimal():
                return float(asked)
            return max(0.0, (zoned(parsedate_to_datetime(asked)) - self.now).total_seconds())
        except ValueError:
            return otherwise


async def pages(fetch: Callable[[Any], Any], first: Any = None) -> list[Any]:
    """Gather a listing. `fetch(marker)` gives a page's items, and the next marker or None."""
    items, marker = [], first
    seen: set[object] = set()
    while len(seen) < MAX_PAGES and marker not in seen:
        seen.add(marker)
        page, marker = await fetch(marker)
        items += page
        if not marker:
            return items
    raise FeedError(f"its listing loops, or runs past {MAX_PAGES} pages. Narrow the feed.")


async def _read(response: httpx.Response, place: str) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise FeedError(f"{place} sent more than {MAX_BYTES // 10**6} MB. Narrow the feed.")
    return bytes(body)


def _place(url: httpx.URL) -> str:
    """Name an address without its query or password, which is where keys go."""
    return f"{url.netloc.decode()}{url.path}"


def _unless_a_page(reply: Reply) -> Reply:
    if reply.status < 300 and reply.body[:200].lstrip().startswith(b"<"):
        raise FeedError(
            f"{reply.place} sent an HTML page instead of data, perhaps a login or a block. "
            "Check the address in a browser."
        )
    return reply


def _said(error: Exception) -> str:
    return str(error).rstrip(".") or type(error).__name__


def _reason(reply: Reply) -> str:
    text = tidy(SECRETS.hide(reply.text))
    return "" if not text or text.startswith("<") else f" ({text[:160]})"


def _remedy(status: int, wait: float) -> str:
    if status in PASSING_STATUSES:
        return f"It asks us to wait {wait:.0f} s."
    return "Check the key and its quota." if status in (401, 403) else "Check the feed's settings."
