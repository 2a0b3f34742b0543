"""`odds pull` and `odds search`: with `--watch`, all that touches the network."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from betting.errors import FeedError, InputError
from betting.feeds.feed import Feed, Snapshot, Win
from betting.feeds.runner import Job, feed_of, run_all
from betting.markets.catalogue import Catalogue
from betting.pipeline.quoting import quote_store
from betting.pipeline.situation import unrated_catalogue
from betting.pipeline.subjects import event_of
from betting.records.dates import zoned
from betting.records.events import Event
from betting.records.moments import Moment, latest_moment
from betting.records.names import name_key
from betting.records.quotes import Quote
from betting.store.quotes import QuoteStore


@dataclass(frozen=True)
class Pulled:
    """One feed's part in a pull. `changes` counts the rows that the store gained."""

    feed: str
    prices: int = 0
    changes: int = 0
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    quota: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Pull:
    """`results` are winners and losers of coming heats, as feeds report them."""

    feeds: list[Pulled]
    results: list[tuple[str, str]]


@dataclass(frozen=True)
class Match:
    title: str
    feed: dict[str, Any]


class _Source(NamedTuple):
    name: str  # in reports
    key: str  # in the store
    feed: Feed


def pull_odds(
    event: str | Path | Event,
    *,
    now: datetime,
    memory: dict[str, Any] | None = None,
    only_due: bool = False,
) -> Pull:
    """Fetch all of an event's feeds at once into the quote store. One that fails is named.

    Pass the same `memory` again to keep logins. `only_due` respects each feed's `every`.
    """
    loaded, now = event_of(event), zoned(now)
    store, sources = quote_store(loaded), _sources(loaded)
    if not sources:
        raise InputError(f"{loaded.path} has no [[feeds]]. Add one, or use `bet odds add`.")
    pulled = {each.key: Pulled(each.name, notes=["not asked again so soon"]) for each in sources}
    due = [each for each in sources if _is_due(each, store, now, only_due)]
    if not due:
        return Pull(list(pulled.values()), [])

    moment = latest_moment(loaded)
    catalogue = unrated_catalogue(moment)
    matches = [q for q in store.at() if q.reference and _coming(catalogue, q.selection, q.opponent)]

    def job(source: _Source) -> Job[Snapshot]:
        awaited = {q.reference.partition("/")[0] for q in matches if q.origin == source.key}
        return source.feed, lambda client: source.feed.pull(
            client, loaded.path.parent, sorted(awaited)
        )

    outcomes = run_all(list(map(job, due)), now, {} if memory is None else memory)
    wins: list[Win] = []
    for source, outcome in zip(due, outcomes, strict=True):
        pulled[source.key] = _stored(moment, store, source, outcome, now)
        wins += [] if isinstance(outcome, FeedError) else outcome.wins
    names = {quote.reference: (quote.selection, quote.opponent) for quote in matches}
    pairs = (_coming(catalogue, *names.get(win.reference, (win.winner, win.loser))) for win in wins)
    return Pull(list(pulled.values()), list(dict.fromkeys(filter(None, pairs))))


def search_markets(
    service: str,
    words: Sequence[str] = (),
    *,
    now: datetime,
    settings: Mapping[str, Any] | None = None,
) -> list[Match]:
    """Return a service's markets whose titles hold all the words, each as a feed's settings."""
    given = {"kind": service, **(settings or {})}
    feed = feed_of(given, f"Searching {service} (give settings with --set KEY=VALUE)")
    (found,) = run_all([(feed, feed.search)], zoned(now), {})
    if isinstance(found, FeedError):
        raise FeedError(f"{service}: {found}")
    wanted = name_key(" ".join(words)) if words else ()
    return [
        Match(
            each.title,
            {key: value for key, value in (given | each.settings).items() if value != ""},
        )
        for each in found
        if all(word in " ".join(name_key(each.title)) for word in wanted)
    ]


def _sources(event: Event) -> list[_Source]:
    tables = enumerate(event.feeds.items(), 1)
    feeds = {key: feed_of(settings, f"{event.path}, feed {n}") for n, (key, settings) in tables}
    names = [feed.name or feed.kind for feed in feeds.values()]
    return [
        _Source(name if names.count(name) == 1 else f"{name} {number}", key, feeds[key])
        for number, (name, key) in enumerate(zip(names, feeds, strict=True), 1)
    ]


def _is_due(source: _Source, store: QuoteStore, now: datetime, only_due: bool) -> bool:
    rest = source.feed.every if only_due else source.feed.rest_seconds
    last = store.last_pull(source.key) if rest else None
    return last is None or abs((now - last).total_seconds()) >= rest


def _stored(
    moment: Moment, store: QuoteStore, source: _Source, outcome: Snapshot | FeedError, now: datetime
) -> Pulled:
    try:
        if isinstance(outcome, FeedError):
            raise outcome
        quotes = moment.own_quotes(outcome.quotes)
        _check_markets_are_distinct(quotes)
    except (FeedError, InputError) as error:
        store.record_failure(source.key, f"{source.name}: {error}", now)
        return Pulled(source.name, error=str(error))
    notes = list(dict.fromkeys(outcome.notes))
    if others := len(outcome.quotes) - len(quotes):
        notes.append(f"{others:,} prices are for other events")
    changes = store.record(source.key, quotes, now)
    return Pulled(source.name, len(quotes), changes, None, notes, outcome.quota)


def _check_markets_are_distinct(quotes: Sequence[Quote]) -> None:
    sources = defaultdict(set)
    for quote in quotes:
        if quote.reference and not quote.opponent:
            sources[quote.market].add(quote.reference.partition("/")[0])
    for market, ids in sources.items():
        if len(ids) > 1:
            raise FeedError(
                f"{' and '.join(sorted(ids)[:2])} would both be this event's {market} market. "
                "Name just one, or give each a feed with its own `market`."
            )


def _coming(catalogue: Catalogue, *typed: str) -> tuple[str, str] | None:
    """Return two names as the event spells them, if they are a coming match."""
    fits = [catalogue.event.roster.matches(name) if name else [] for name in typed]
    if [len(each) for each in fits] != [1, 1]:
        return None
    pair, bracket = (fits[0][0], fits[1][0]), catalogue.bracket
    is_coming = any(sorted(bracket.names(race.sources)) == sorted(pair) for race in bracket.coming)
    return pair if is_coming else None
