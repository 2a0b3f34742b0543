"""`fit`, `ratings` and `matchup`."""

from typing import Annotated

import typer

import betting
from betting.cli import options as opt
from betting.cli.output import show

commands = typer.Typer()


@commands.command(epilog="Example: bet fit --event tokyo-sprint --model bt6")
def fit(
    event: opt.EventToRate = None,
    results: opt.Results = None,
    model: opt.Model = None,
    after: opt.After = None,
    as_of: opt.AsOf = None,
    seed: opt.Seed = 0,
    sampler: opt.Sampler = None,
    prior: Annotated[bool, typer.Option("--prior", help="Check the priors instead.")] = False,
    json: opt.Json = False,
) -> None:
    """Fit a rating model, and store its draws."""
    from betting.reports import ratings

    with opt.fitting(event, results, model, after, as_of, seed, sampler) as options:
        if prior:
            return show(betting.check_prior(**options), ratings.prior, json)
        fitted = betting.fit(**options)
    return show(fitted, ratings.fit, json)


@commands.command("ratings", epilog="Example: bet ratings --event tokyo-sprint --after start")
def rate(
    event: opt.EventToRate = None,
    results: opt.Results = None,
    model: opt.Model = None,
    after: opt.After = None,
    as_of: opt.AsOf = None,
    seed: opt.Seed = 0,
    sampler: opt.Sampler = None,
    json: opt.Json = False,
) -> None:
    """List competitors by strength."""
    from betting.reports import ratings

    with opt.fitting(event, results, model, after, as_of, seed, sampler) as options:
        rated = betting.rate(**options)
    show(rated, ratings.ratings, json)


@commands.command(epilog="Example: bet matchup Lavreysen Hoogland --event tokyo-sprint")
def matchup(
    first: str,
    second: str,
    best_of: Annotated[int, typer.Option(help="Legs in the match.")] = 3,
    event: opt.EventToRate = None,
    results: opt.Results = None,
    model: opt.Model = None,
    after: opt.After = None,
    as_of: opt.AsOf = None,
    seed: opt.Seed = 0,
    sampler: opt.Sampler = None,
    json: opt.Json = False,
) -> None:
    """Price one competitor against another."""
    from betting.reports import prices

    with opt.fitting(event, results, model, after, as_of, seed, sampler) as options:
        pair = betting.matchup(first, second, best_of=best_of, **options)
    show(pair, prices.matchup, json)
