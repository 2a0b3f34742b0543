"""`value` and `kelly`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Unpack

from betting import defaults
from betting.brackets.simulator import Simulation
from betting.pipeline.quoting import offers_for, quotes_for, warnings_for
from betting.pipeline.situation import Basis, Options, situation_of
from betting.pipeline.subjects import event_of
from betting.records.events import Event
from betting.records.kelly_files import read_kelly_rows
from betting.records.moments import moment_of
from betting.records.odds import OddsFormat
from betting.records.rounds import START
from betting.records.tables import Source
from betting.staking.own_odds import KellyTicket, size_own
from betting.staking.strategies import check_bankroll, load_strategy
from betting.staking.tickets import Ticket, write_ticket


@dataclass(frozen=True)
class Valuation(Ticket):
    """A ticket, and what it came from. `quotes_read` counts those of any event or moment."""

    basis: Basis
    strategy: str
    bankroll: float
    runs: int
    seed: int
    quotes_read: int


def value(
    event: str | Path | Event,
    *,
    odds: Source | None = None,
    odds_format: OddsFormat = OddsFormat.DECIMAL,
    markets: Sequence[str] = (),
    strategy: str | Path = defaults.STRATEGY,
    bankroll: float = defaults.BANKROLL,
    now: datetime | None = None,
    runs: int = defaults.RUNS,
    seed: int = 0,
    **options: Unpack[Options],
) -> Valuation:
    """Compare fair odds with prices, by default the event's own, and size stakes on them jointly.

    A live event with dated prices needs `now`, to tell their age.
    """
    check_bankroll(bankroll)
    rules, loaded = load_strategy(strategy), event_of(event)
    quotes = quotes_for(moment_of(loaded, options.get("after")), odds, odds_format, now)
    at = situation_of(loaded, options)
    offers = offers_for(at, quotes, markets, now, rules.max_age_hours)
    ticket = write_ticket(
        Simulation(at.bracket, at.forecast, runs, seed),
        offers,
        list(at.basis.fit.evidence.unrated) if at.basis.fit else [],
        rules,
        bankroll,
        before_start=at.moment.after == START,
    )
    warnings = warnings_for(at.moment, ticket.warnings, odds is not None)
    return Valuation(
        **vars(replace(ticket, warnings=warnings)),
        basis=at.basis,
        strategy=rules.name,
        bankroll=bankroll,
        runs=runs,
        seed=seed,
        quotes_read=len(quotes),
    )


def kelly(
    source: Source,
    *,
    strategy: str | Path = defaults.STRATEGY,
    bankroll: float = defaults.BANKROLL,
    odds_format: OddsFormat = OddsFormat.DECIMAL,
) -> KellyTicket:
    """Size stakes on your own table of `selection,probability,odds`."""
    return size_own(read_kelly_rows(source, odds_format), load_strategy(strategy), bankroll)
