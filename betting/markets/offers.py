"""Which quotes are on offer at a moment, and on what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import inf, log
from statistics import median

from betting.errors import InputError
from betting.markets.catalogue import Catalogue, kind_of
from betting.markets.kinds import REST_OF_FIELD, Market
from betting.records.heats import Heat
from betting.records.moments import Moment
from betting.records.names import name_key
from betting.records.quotes import Quote

REST_KEYS = {name_key(n) for n in (REST_OF_FIELD, "Rest of the field", "The field", "Any other")}
CLOCK_SLACK = timedelta(minutes=5)
OUTLIER_LOG_ODDS = 1.5  # from the median bookmaker, where there are three or more


@dataclass(frozen=True)
class Offer:
    """A quote read against the bracket. It wins if any of the market's `members` does.

    With no `market` or no `members` it could not be read. A `problem` bars a stake.
    """

    quote: Quote
    selection: str
    market: Market | None = None
    members: tuple[int, ...] = ()
    problem: str = ""
    is_current: bool = True
    age_hours: float | None = None

    @property
    def market_name(self) -> str:
        return self.market.name if self.market else self.quote.market

    @property
    def book(self) -> tuple[str, str]:
        return self.market_name, self.quote.bookmaker.casefold()


def offers_at(
    moment: Moment,
    catalogue: Catalogue,
    quotes: Iterable[Quote],
    now: datetime | None,
    max_age_hours: float,
) -> list[Offer]:
    """Return each bookmaker's last word on each selection, with any reason not to take it."""
    so_far = moment.quotes_so_far(quotes)
    time = moment.time(so_far, now)
    reader = _Reader(catalogue)
    offers = _with_rest_of_field(_latest(moment, map(reader.read, so_far)))
    bearing = {
        market.name: _heats_bearing_on(market, moment, catalogue)
        for market in {offer.market_name: offer.market for offer in offers}.values()
        if market
    }
    dated = [_dated(o, moment, bearing.get(o.market_name, []), time, max_age_hours) for o in offers]
    return _without_outliers(dated)


class _Reader:
    """Finds the market and selection that a quote names, building each market once."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._markets: dict[tuple[str, ...], Market] = {}

    def read(self, quote: Quote) -> Offer:
        if quote.is_lay:
            return Offer(quote, quote.selection, problem="lay prices are not sized")
        market = None
        try:
            names, selection = self._subject(quote)
            market = self._market(quote.market, names)
            if name_key(selection) in REST_KEYS:
                return Offer(quote, REST_OF_FIELD, market)
            index = self._selection(market, selection)
        except InputError as error:
            problem = str(error).removeprefix(": ").removesuffix(".")
            return Offer(quote, quote.selection, market, problem=problem)
        offer = Offer(quote, market.selections[index], market, (index,))
        if market.is_certain[index]:
            return replace(offer, problem="already decided")
        return offer if market.is_possible[index] else replace(offer, problem="can no longer win")

    def _market(self, typed: str, names: Sequence[str]) -> Market:
        key = (kind_of(typed), *names)
        if key not in self._markets:
            self._markets[key] = self._catalogue.build(key[0], names, "")
        return self._markets[key]

    def _subject(self, quote: Quote) -> tuple[Sequence[str], str]:
        """Return whom the market is about, and the selection as the market would spell it."""
        kind, bracket = kind_of(quote.market), self._catalogue.bracket
        rival = [quote.opponent] if quote.opponent else []
        if kind == "final-pairing" and name_key(quote.selection) not in REST_KEYS:
            pair = re.split(r" (?:v|vs\.?|&) ", quote.selection) + rival
            return [], " v ".join(sorted(map(self._entrant, pair), key=bracket.entrants.index))
        if kind == "ahead":
            if not rival:
                raise InputError("unmatched: `ahead` needs an opponent")
            return sorted(map(self._entrant, [quote.selection, *rival])), quote.selection
        if kind not in ("match", "score"):
            return [], quote.selection
        typed, legs = quote.selection, ""
        if kind == "score" and (parts := re.fullmatch(r"(.+?),? (\d+)[-:](\d+)", typed)):
            typed, legs = parts[1], f" {parts[2]}-{parts[3]}"
        riders = [self._entrant(name) for name in (typed, *rival)]
        race = self._catalogue.coming(riders, "")[0]
        if any(race.legs_won):
            raise InputError("this match has started")
        return bracket.names(race.sources), riders[0] + legs

    def _selection(self, market: Market, typed: str) -> int:
        names_riders = set(market.selections) <= set(self._catalogue.bracket.entrants)
        wanted = (self._entrant(typed) if names_riders else typed).casefold()
        for index, selection in enumerate(market.selections):
            if selection.casefold() == wanted:
                return index
        raise InputError(f"unmatched: not a selection in {market.name}")

    def _entrant(self, typed: str) -> str:
        roster = self._catalogue.event.roster
        if len(fits := roster.matches(typed)) != 1:
            raise InputError(roster.why_unmatched(typed))
        return fits[0]


def _latest(moment: Moment, offers: Iterable[Offer]) -> list[Offer]:
    """Keep the newest quotes. Several at one time are levels of depth, unless they are the same."""
    stages = moment.event.format.stages

    def when(offer: Offer) -> tuple[float, int]:
        at, after = offer.quote.quoted_at, offer.quote.after
        return at.earliest.timestamp() if at else inf, stages.index(after) if after else len(stages)

    histories = defaultdict(list)
    for offer in offers:
        histories[offer.book, name_key(offer.selection), offer.members, offer.quote.is_lay].append(
            offer
        )
    kept: list[Offer] = []
    for history in histories.values():
        newest = max(map(when, history))
        kept += {o.quote.decimal_odds: o for o in history if when(o) == newest}.values()
    return sorted(kept, key=lambda offer: (offer.book, offer.quote.decimal_odds, offer.selection))


def _with_rest_of_field(offers: list[Offer]) -> list[Offer]:
    def covered(offer: Offer) -> Offer:
        if offer.selection != REST_OF_FIELD or offer.market is None:
            return offer
        named = [other for other in offers if other.book == offer.book and other is not offer]
        taken = {index for other in named for index in other.members}
        members = tuple(i for i in range(len(offer.market.selections)) if i not in taken)
        if offer.market.places > 1 or not taken:
            return replace(offer, problem="the rest of the field needs one winner and named rivals")
        if any(other.problem.startswith(("unmatched", "ambiguous")) for other in named):
            return replace(
                offer, problem="the rest of the field is unclear while a name is unmatched"
            )
        return replace(offer, members=members, problem="" if members else "can no longer win")

    return list(map(covered, offers))


def _heats_bearing_on(market: Market, moment: Moment, catalogue: Catalogue) -> list[Heat]:
    bracket = catalogue.bracket
    fixtures = [f for f in bracket.format.leading_to(market.slots) if f in bracket.ridden]
    return [h for h in moment.heats if h.is_qualifying] + [bracket.ridden[f] for f in fixtures]


def _dated(
    offer: Offer, moment: Moment, bearing: list[Heat], time: datetime | None, max_age_hours: float
) -> Offer:
    quote, hours, problem = offer.quote, None, ""
    if time and quote.quoted_at:
        age = time - quote.quoted_at.earliest
        hours = max(0.0, age / timedelta(hours=1))
        if age < -CLOCK_SLACK:
            problem = "quoted in the future: a time with no zone is read as UTC"
        elif hours > max_age_hours:
            problem = f"stale: older than {max_age_hours:g} hours"
    if missed := next((heat for heat in bearing if not moment.saw(quote, heat)), None):
        problem = f"stale: quoted before a {missed.round} result"
    elif time and not moment.is_past and (due := moment.overdue(time)):
        problem = f"the {due} has started: enter its results"
    return replace(offer, age_hours=hours, problem=offer.problem or problem, is_current=not problem)


def _without_outliers(offers: list[Offer]) -> list[Offer]:
    prices: dict[tuple[str, tuple[int, ...]], dict[str, float]] = defaultdict(dict)
    for offer in offers:
        if not offer.problem:
            prices[offer.market_name, offer.members][offer.book[1]] = log(
                offer.quote.decimal_odds - 1
            )

    def checked(offer: Offer) -> Offer:
        rivals = prices[offer.market_name, offer.members].values()
        if offer.problem or len(rivals) < 3:
            return offer
        if abs(log(offer.quote.decimal_odds - 1) - median(rivals)) > OUTLIER_LOG_ODDS:
            return replace(offer, problem="outlier among the bookmakers", is_current=False)
        return offer

    return list(map(checked, offers))
