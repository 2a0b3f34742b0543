"""Selections by bookmakers, with the consensus and the model beside them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from betting.arrays import Floats
from betting.markets.catalogue import NOT_COMING
from betting.markets.consensus import View, best_by_book
from betting.markets.offers import OUTLIER
from betting.markets.reading import Offer

CONTENDER = 0.15  # by the model
WRITTEN_OFF = 0.015  # by the market
UNPRICED_SHARE = 0.4  # of the winners, by the model


@dataclass(frozen=True)
class Shown:
    """A bookmaker's best level. `previous_odds` is its last different price."""

    bookmaker: str
    side: str
    odds: float
    size: float | None
    age_hours: float | None
    previous_odds: float | None
    is_best: bool
    is_outlier: bool


@dataclass(frozen=True)
class Runner:
    selection: str
    prices: list[Shown]
    consensus: float | None
    consensus_odds: float | None
    model_probability: float | None
    fair_odds: float | None


@dataclass(frozen=True)
class Book:
    """`margin` counts the prices in hand, so that of a partial book is only a lower bound."""

    bookmaker: str
    margin: float
    is_complete: bool
    age_hours: float | None


@dataclass(frozen=True)
class Board:
    market: str
    runners: list[Runner]
    books: list[Book]


def boards(
    offers: Sequence[Offer], backs: Sequence[Offer], views: Sequence[View], model: Floats | None
) -> list[Board]:
    """Lay out each market's offers. `views` and `model` go with `backs`, which can be taken."""
    opinions = {
        (offer.market_name, offer.members): (
            view.probability,
            None if model is None else float(model[i]),
        )
        for i, (offer, view) in enumerate(zip(backs, views, strict=True))
    }
    markets: dict[str, dict[tuple[int, ...], list[Offer]]] = defaultdict(lambda: defaultdict(list))
    for offer in offers:
        if offer.problem in ("", OUTLIER):
            markets[offer.market_name][offer.members].append(offer)
    laid_out = []
    for name, by_members in markets.items():
        runners = [
            _runner(same, *opinions.get((name, members), (None, None)))
            for members, same in by_members.items()
        ]
        runners.sort(key=lambda runner: -(runner.consensus or 0))
        laid_out.append(Board(name, runners, _books([o for o in backs if o.market_name == name])))
    return laid_out


def missing_results(
    offers: Sequence[Offer], backs: Sequence[Offer], views: Sequence[View], model: Floats | None
) -> list[str]:
    """Return signs that the bookmakers know of a result that we do not."""
    signs = [
        " v ".join(sorted([o.quote.selection, o.quote.opponent])) + " is priced, but not yet due"
        for o in offers
        if o.problem.endswith(NOT_COMING) and o.is_current and o.quote.opponent
    ]
    if model is not None:
        signs += [
            f"the market has written off {offer.selection}"
            for offer, view, chance in zip(backs, views, model, strict=True)
            if chance >= CONTENDER and view.probability <= WRITTEN_OFF
        ]
        for (market, _), columns in best_by_book(backs).items():
            places = backs[columns[0]].settled_by.places
            implied = sum(1 / backs[column].quote.decimal_odds for column in columns)
            if implied >= places and model[columns].sum() < places * (1 - UNPRICED_SHARE):
                signs.append(f"a {market} book of over 100% leaves out contenders")
    return [f"Is a result missing? {sign[0].upper()}{sign[1:]}." for sign in dict.fromkeys(signs)]


def _runner(offers: list[Offer], consensus: float | None, chance: float | None) -> Runner:
    by_reward = sorted(offers, key=lambda offer: (not offer.problem, offer.quote.net_return))
    top_levels = {(offer.book[1], offer.quote.is_lay): offer for offer in by_reward}
    best = {offer.quote.is_lay: offer.quote.net_return for offer in by_reward if not offer.problem}
    prices = [
        Shown(
            bookmaker=offer.quote.bookmaker,
            side="lay" if is_lay else "back",
            odds=offer.quote.decimal_odds,
            size=offer.quote.size,
            age_hours=offer.age_hours,
            previous_odds=offer.quote.previous_odds,
            is_best=not offer.problem and offer.quote.net_return == best[is_lay],
            is_outlier=bool(offer.problem),
        )
        for (_, is_lay), offer in sorted(top_levels.items())
    ]
    consensus_odds, fair_odds = (1 / each if each else None for each in (consensus, chance))
    return Runner(offers[0].selection, prices, consensus, consensus_odds, chance, fair_odds)


def _books(backs: list[Offer]) -> list[Book]:
    books = []
    for _, columns in sorted(best_by_book(backs).items()):
        offers = [backs[column] for column in columns]
        market, priced = offers[0].settled_by, [index for o in offers for index in o.members]
        implied = sum(1 / offer.quote.decimal_odds for offer in offers) + market.is_certain.sum()
        books.append(
            Book(
                bookmaker=offers[0].quote.bookmaker,
                margin=float(implied / market.places - 1),
                is_complete=bool(
                    market.is_possible[priced].sum()
                    == (market.is_possible & ~market.is_certain).sum()
                ),
                age_hours=max(
                    (o.age_hours for o in offers if o.age_hours is not None), default=None
                ),
            )
        )
    return books
