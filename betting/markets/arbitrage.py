"""Sets of bets that make a profit whatever happens, after commission and fees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from betting.markets.reading import Offer

OUTLAY = 100.0  # stakes and liabilities together, unless less is on offer
SMALLEST_RETURN = 1e-4


@dataclass(frozen=True)
class Leg:
    """For a lay, `stake` is the backer's, and `outlay` is the liability."""

    selection: str
    side: str
    bookmaker: str
    odds: float
    stake: float
    outlay: float


@dataclass(frozen=True)
class Arbitrage:
    market: str
    legs: list[Leg]
    outlay: float
    profit: float


def arbitrages(offers: Sequence[Offer]) -> list[Arbitrage]:
    """Return the arbitrages within each market, at the best prices, most rewarding first.

    Every leg is sized to pay the same. Commission is charged on each winning leg, which is the
    most that it can come to.
    """
    markets = defaultdict(list)
    for offer in offers:
        markets[offer.market_name].append(offer)
    found = (_sized(*candidate) for same in markets.values() for candidate in _candidates(same))
    return sorted(filter(None, found), key=lambda each: -each.profit / each.outlay)


def _candidates(offers: list[Offer]) -> Iterator[tuple[list[Offer], int]]:
    """Yield sets of offers, with the fewest of them that must win."""
    market = offers[0].settled_by
    by_reward = sorted(offers, key=lambda offer: offer.quote.net_return)
    backs = {offer.members: offer for offer in by_reward if not offer.quote.is_lay}
    lays = {offer.members: offer for offer in by_reward if offer.quote.is_lay}
    alive = {index for index, possible in enumerate(market.is_possible) if possible}
    needed = alive - {index for index, certain in enumerate(market.is_certain) if certain}
    open_places = market.places - (len(alive) - len(needed))

    for rest in [(), *(members for members in backs if len(members) > 1)]:
        cover = [(index,) for index in sorted(needed.difference(rest))] + [rest] * bool(rest)
        if all(members in backs for members in cover):
            yield [backs[members] for members in cover], open_places
    yield from (([backs[members], lays[members]], 1) for members in lays if members in backs)
    singles = [offer for members, offer in lays.items() if len(members) == 1]
    worthwhile = [offer for offer in singles if offer.quote.net_return > 1]
    yield worthwhile, len(worthwhile) - open_places


def _sized(offers: list[Offer], sure_wins: int) -> Arbitrage | None:
    cost = sum(1 / offer.quote.net_return for offer in offers)
    if not offers or sure_wins < cost * (1 + SMALLEST_RETURN):
        return None
    quotes = [offer.quote for offer in offers]
    depths = (q.size * q.outlay_per_stake * q.net_return for q in quotes if q.size)
    payout = min([OUTLAY / cost, *depths])
    legs = [
        Leg(
            selection=offer.selection,
            side="lay" if quote.is_lay else "back",
            bookmaker=quote.bookmaker,
            odds=quote.decimal_odds,
            stake=payout / quote.net_return / quote.outlay_per_stake,
            outlay=payout / quote.net_return,
        )
        for offer, quote in zip(offers, quotes, strict=True)
    ]
    return Arbitrage(offers[0].market_name, legs, payout * cost, payout * (sure_wins - cost))
