"""Odds notation to decimal odds."""

import re
from enum import StrEnum

from betting.records.cells import number

MAX_DECIMAL_ODDS = 1e6


class OddsFormat(StrEnum):
    """How to read a bare number. `5/2`, `evens`, `+150` and `-200` always speak for themselves."""

    DECIMAL = "decimal"
    FRACTIONAL = "fractional"
    AMERICAN = "american"


def decimal_odds(text: str, bare: OddsFormat = OddsFormat.DECIMAL) -> float:
    """Return the total returned by a winning stake of one."""
    text = text.casefold().replace("\N{MINUS SIGN}", "-")
    if text in ("evens", "evs", "even", "ev"):
        return 2.0
    if re.fullmatch(r"\d+[-/. ]([a-z]{3,}.*|\d+[-/.]\d+.*)|[a-z]{3,}[- ]\d+", text):
        raise ValueError("a spreadsheet turned this price into a date; type it as decimal odds")
    if fraction := re.fullmatch(r"([\d.]+) ?/ ?([\d.]*[1-9][\d.]*)", text):
        odds = 1 + number(fraction[1]) / number(fraction[2])
    elif text.startswith(("+", "-")) or bare == OddsFormat.AMERICAN:
        odds = _from_american(number(text))
    else:
        odds = number(text) + (bare == OddsFormat.FRACTIONAL)
    if not 1 < odds <= MAX_DECIMAL_ODDS:
        raise ValueError(
            "decimal odds lie between 1 and a million; other notations need --odds-format"
        )
    return round(odds, 12)


def _from_american(line: float) -> float:
    if abs(line) < 100:
        raise ValueError("American odds are +100 or more, or -100 or less")
    return 1 + (line / 100 if line > 0 else -100 / line)
