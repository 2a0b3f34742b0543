"""`value --watch`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from betting.errors import BetError
from betting.pipeline.pulling import pull_odds
from betting.pipeline.quoting import quote_store
from betting.pipeline.valuing import Valuation
from betting.records.events import Event, load_event

REPRICE_AFTER = timedelta(minutes=1)  # prices go stale, and rounds start, with nothing changing


@dataclass(frozen=True)
class Update:
    """A fresh ticket or, in its place, why there is none. `results` are as feeds report them."""

    at: datetime
    ticket: Valuation | None
    error: str | None
    results: list[tuple[str, str]]


def watch(
    event: str | Path,
    value: Callable[[Event, datetime], Valuation],
    ticks: Iterable[datetime],
    odds_file: Path | None = None,
) -> Iterator[Update]:
    """At each tick pull the feeds that are due, and reprice if any price or file has changed.

    A fault at the first tick is raised. A later one, such as a half-saved file, is only reported.
    """
    loaded = load_event(event)
    memory: dict[str, Any] = {}
    results: list[tuple[str, str]] = []
    state: object = None
    files, priced_at = _files(loaded, odds_file), None
    for now in ticks:
        try:
            if (on_disk := _files(loaded, odds_file)) != files:
                loaded, files, results = load_event(event), on_disk, []
            if loaded.feeds and odds_file is None:
                pulled = pull_odds(loaded, now=now, memory=memory, only_due=True)
                results = list(dict.fromkeys(results + pulled.results))
            latest = (files, quote_store(loaded).version(), results)
            if latest != state or priced_at is None or now - priced_at >= REPRICE_AFTER:
                yield Update(now, value(loaded, now), None, results)
                state, priced_at = latest, now
        except BetError as error:
            if priced_at is None:
                raise
            if state != str(error):
                yield Update(now, None, str(error), results)
            state = str(error)


def _files(event: Event, odds_file: Path | None) -> list[tuple[int, int] | None]:
    paths = filter(None, (event.path, event.results_path, event.quotes_path, odds_file))
    return [(p.stat().st_mtime_ns, p.stat().st_size) if p.exists() else None for p in paths]
