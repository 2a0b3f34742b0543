"""Strategy files."""

from decimal import ROUND_DOWN, Decimal
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from betting.errors import InputError
from betting.records import documents

MAX_BANKROLL = 1e12
Share = Annotated[float, Field(ge=0, le=1)]


class Blend(documents.Document):
    tight_margin: float
    tight_weight: Share
    wide_margin: float
    wide_weight: Share

    def weight_at(self, margin: float) -> float:
        """Return the model's weight against a book with this margin."""
        margins = (self.tight_margin, self.wide_margin)
        return float(np.interp(margin, margins, (self.tight_weight, self.wide_weight)))


class Caps(documents.Document):
    bet: Share = 1
    selection: Share = 1
    event: Share = 1


class Strategy(documents.Document):
    name: str
    description: str = ""
    fraction: float = Field(gt=0, le=1)
    min_stake: Share = 0
    max_age_hours: float = Field(24, gt=0)
    withdrawal_chance: float = Field(0, ge=0, lt=1)
    blend: Blend | None = None
    caps: Caps = Field(default_factory=Caps)


def load_strategy(name: str | Path) -> Strategy:
    """Load a strategy by name or path."""
    path = documents.locate("strategy", name)
    return documents.validate(Strategy, documents.read_extended("strategy", path), path)


def check_bankroll(bankroll: float) -> None:
    if not 0 < bankroll <= MAX_BANKROLL:
        raise InputError(
            f"--bankroll is {bankroll:g}. Give an amount above 0, up to {MAX_BANKROLL:g}."
        )


def stake_of(fraction: float, bankroll: float) -> float:
    """Return a stake in whole cents, rounded down so that every cap still holds."""
    amount = Decimal(f"{fraction * bankroll:.6f}")  # the solver's last digits must not cost a cent
    return float(amount.quantize(Decimal("0.01"), ROUND_DOWN))
