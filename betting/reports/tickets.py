"""Terminal reports of stakes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from betting.reports.prices import heading
from betting.reports.text import (
    BLANK,
    Report,
    listed,
    money,
    note,
    odds,
    percent,
    signed,
    table,
    title,
)

if TYPE_CHECKING:
    from betting.markets.reading import Skipped
    from betting.pipeline.valuing import Valuation
    from betting.staking.own_odds import KellyTicket
    from betting.staking.tickets import Line


def valuation(ticket: Valuation) -> Report:
    yield from heading(ticket.basis, ticket.warnings)
    yield from _comparison(ticket)
    yield title(f"Ticket: {ticket.strategy} strategy, bankroll {money(ticket.bankroll)}")
    if ticket.bets:
        yield from _bets(ticket)
    elif ticket.comparison:
        yield Text("No bet: no price is good enough.")
    elif ticket.skipped:
        yield Text("No bet: none of the prices can be taken.")
    elif not ticket.quotes_read:
        yield Text("No bet: there are no prices. Use `bet odds add`, `bet odds pull` or --odds.")
    else:
        yield Text(
            f"No bet: none of the {ticket.quotes_read} prices read is for this event and moment. "
            "Check their event, after and quoted_at columns."
        )
    yield from passed_over(ticket.skipped)


def passed_over(every: Sequence[Skipped]) -> Report:
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    has_rivals = len({skipped.bookmaker for skipped in every}) > 1
    for skipped in every:
        reasons[skipped.reason][skipped.selection + f" ({skipped.bookmaker})" * has_rivals] = None
    if reasons:
        yield from (BLANK, title("Passed over"))
        yield from (Text(f"{listed(names)}: {reason}.") for reason, names in reasons.items())


def kelly(ticket: KellyTicket) -> Report:
    yield title(f"Ticket: {ticket.strategy} strategy, bankroll {money(ticket.bankroll)}")
    rows = (
        (
            f"{bet.market}: {bet.selection}" if bet.market else bet.selection,
            percent(bet.probability),
            _price(bet.odds),
            signed(bet.edge),
            f"{bet.fraction:.2%}",
            money(bet.stake) + " hedge" * bool(bet.stake and bet.edge <= 0),
        )
        for bet in ticket.bets
    )
    yield from (BLANK, table(("Selection", "%", "Odds", "Edge", "Fraction", "Stake"), rows), BLANK)
    if not any(bet.stake for bet in ticket.bets):
        yield Text("No bet.")
    if ticket.growth is not None:
        yield Text(f"Expected log growth: {ticket.growth:.4%}.")
    if not ticket.is_exact:
        yield note("There are too many outcomes to list, so these stakes come from a sample.")


def _comparison(ticket: Valuation) -> Report:
    books = defaultdict(list)
    for line in ticket.comparison:
        books[line.market, line.bookmaker].append(line)
    for (market, bookmaker), lines in books.items():
        rows = (
            (
                line.selection,
                _price(line.odds),
                odds(line.fair_odds) if line.fair_odds else "long",
                *map(_chance, (line.model_probability, line.market_probability, line.probability)),
                signed(line.model_edge) + (" *" if line.model_edge > 0 else "  "),
            )
            for line in lines
        )
        name = f"{market} at {bookmaker}" if bookmaker else market
        yield table((name, "Odds", "Fair", "Model %", "Market %", "Blend %", "Model edge"), rows)
        yield BLANK
    if books:
        yield note("* The model sees value at this price.")
        if any(line.age_hours is None for line in ticket.comparison):
            yield note("Prices with no time are taken to be on offer now.")
        yield BLANK


def _bets(ticket: Valuation) -> Report:
    rows = (
        (
            bet.selection,
            _market(bet),
            bet.bookmaker,
            _price(bet.odds),
            signed(bet.edge),
            money(bet.stake),
            _remark(bet),
        )
        for bet in ticket.bets
    )
    yield table(("Back", "Market", "At", "Odds", "Edge", "Stake", ""), rows, words=3)
    totals = ticket.totals
    yield BLANK
    yield Text(
        f"Stake {money(totals.stake)} in all. Expected profit {money(totals.expected_profit)}; "
        f"{totals.chance_of_loss:.0%} chance of a loss."
    )
    weights = sorted({f"{bet.model_weight:.0%}" for bet in ticket.bets})
    yield Text(
        "The edge is unproven: no backtest supports it. The model's weight against the market is "
        f"{' or '.join(weights)}."
    )


def _market(bet: Line) -> str:
    """A rider has one coming heat, but may be priced ahead of several rivals."""
    kind, _, pair = bet.market.partition(":")
    if kind != "ahead":
        return kind
    first = f"{bet.selection},"
    rival = pair.removeprefix(first) if pair.startswith(first) else pair[: -len(first)]
    return f"ahead of {rival}"


def _remark(bet: Line) -> str:
    return bet.limited_by or ("hedge" if bet.is_hedge else "")


def _chance(share: float) -> str:
    return percent(share) if share else "<0.1"  # what cannot win is never compared


def _price(decimal: float) -> str:
    return f"{decimal:.2f}" if round(decimal, 2) == decimal else f"{decimal:.3f}"
