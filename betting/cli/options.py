"""Options that several commands share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from betting.cli.output import fit_progress
from betting.defaults import MODEL
from betting.errors import InputError
from betting.records.cells import number
from betting.records.odds import OddsFormat

if TYPE_CHECKING:
    from betting.pipeline.rating import FitOptions
    from betting.pipeline.situation import Options

Json = Annotated[bool, Option("--json", help="Write one JSON document instead.")]
Force = Annotated[bool, Option("--force", help="Replace the output file if it exists.")]
Event = Annotated[str, Option(help="An event's name or path; see `bet events`.")]
EventToRate = Annotated[str | None, Option(help="Rate this event's entrants.")]
Results = Annotated[Path | None, Option(help="Rate everyone in this results file.")]
Model = Annotated[str | None, Option(help="A model's name or path.", show_default=MODEL)]
Sampler = Annotated[str | None, Option(help="hmc or nuts.", show_default="the model's own")]
AsOf = Annotated[str | None, Option(help="Use only what was known by this time, or day's end.")]
After = Annotated[
    str | None,
    Option(
        help="start, qualifying, a round, or ROUND:N for its first N heats.",
        show_default="the latest; qualifying once it is over",
    ),
]
Seed = Annotated[int, Option(help="The same seed gives the same output.")]
FitSeed = Annotated[int, Option(help="The seed of the fit, as in `bet fit --seed`.")]
Runs = Annotated[int, Option(help="How many tournaments to simulate.")]
Draws = Annotated[str | None, Option(help="Your own log-strengths: a file, or stored draws.")]
Markets = Annotated[
    list[str] | None,
    Option(
        help="winner, medal, top-N, reach-ROUND, ahead:A,B, match, score, final-pairing, nation "
        "or rest-of-field:A,B. Repeatable."
    ),
]
Withdraw = Annotated[list[str] | None, Option(metavar="NAME", help="Take an entrant out.")]
Adjust = Annotated[
    list[str] | None, Option(metavar="NAME=-1", help="Add to an entrant's log-strength.")
]
Strategy = Annotated[str, Option(help="A strategy's name or path.")]
Bankroll = Annotated[float, Option(help="All the money that you set aside for betting.")]
Notation = Annotated[OddsFormat, Option(help="How to read odds that are a bare number.")]


@contextmanager
def situation(
    after: str | None,
    model: str | None,
    fit_seed: int,
    draws: str | None,
    withdraw: Sequence[str] | None,
    adjust: Sequence[str] | None,
) -> Iterator["Options"]:
    """Yield the options of a pricing command, with a progress bar for any fit."""
    with fit_progress() as progress:
        yield {
            "after": after,
            "model": model,
            "fit_seed": fit_seed,
            "draws": draws,
            "withdraw": withdraw or (),
            "adjust": _adjustments(adjust),
            "progress": progress,
        }


@contextmanager
def fitting(
    event: str | None,
    results: Path | None,
    model: str | None,
    after: str | None,
    as_of: str | None,
    seed: int,
    sampler: str | None,
) -> Iterator["FitOptions"]:
    """Yield the options of a rating command, with a progress bar for any fit."""
    with fit_progress() as progress:
        yield {
            "event": event,
            "results": results,
            "model": model,
            "after": after,
            "as_of": as_of,
            "seed": seed,
            "sampler": sampler,
            "progress": progress,
        }


def _adjustments(typed: Sequence[str] | None) -> dict[str, float]:
    """Read `--adjust NAME=-1` options."""
    amounts: dict[str, float] = {}
    for each in typed or ():
        name, _, amount = each.rpartition("=")
        try:
            amounts[name] = amounts.get(name, 0) + number(amount.strip())
        except ValueError:
            raise InputError(f"--adjust is {each!r}. Write NAME=AMOUNT, as in Kenny=-1.") from None
    return amounts
