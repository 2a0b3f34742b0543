"""Fitting a model only if the draw store does not already hold the fit."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from betting import ratings
from betting.arrays import Floats
from betting.errors import InputError, NoResultsError
from betting.pipeline.subjects import Evidence, Subject
from betting.ratings.design import Design, build_design
from betting.ratings.forecast import Forecast, forecast_from
from betting.ratings.posterior import Diagnostics, Summary, summarise
from betting.ratings.specs import ModelSpec
from betting.store.draws import DrawStore

# Hears what a fit is doing, and the share of that which is done. It hears "done" last.
Progress: TypeAlias = Callable[[str, float], None]
KEY_LENGTH = 16


@dataclass(frozen=True)
class Fit:
    """A converged fit. `key` names its draws in the store."""

    model: str
    subject: str
    key: str
    reused: bool
    draws: int
    min_ess: float
    max_rhat: float
    divergences: int
    parameters: dict[str, Summary]
    evidence: Evidence
    forecast: Forecast = field(repr=False)


def fit_of(subject: Subject, spec: ModelSpec, seed: int, progress: Progress | None) -> Fit:
    """Return the stored fit of a model to a subject, sampling it first if need be."""
    design = design_of(subject, spec, seed)
    store, key = DrawStore(), _key(design, subject, spec, seed)
    entry = store.entry(key)
    arrays = store.arrays(entry) if entry else None
    reused = arrays is not None
    if entry and arrays:
        diagnostics = Diagnostics(**entry.about["diagnostics"])
    else:
        arrays, diagnostics = _sample(spec, design, seed, progress or (lambda doing, done: None))
        about = {"competitors": subject.target.competitors, "diagnostics": asdict(diagnostics)}
        store.put(key, subject.label, spec.name, about | {"seed": seed}, arrays)
    return Fit(
        model=spec.name,
        subject=subject.label,
        key=key,
        reused=reused,
        draws=len(arrays["strength"]),
        min_ess=diagnostics.min_ess,
        max_rhat=diagnostics.max_rhat,
        divergences=diagnostics.divergences,
        parameters={name: summarise(arrays[name]) for name in spec.parameters if name in arrays},
        evidence=subject.evidence,
        forecast=forecast_from(subject.target.competitors, arrays, design.target_is_pending),
    )


def design_of(subject: Subject, spec: ModelSpec, seed: int) -> Design:
    if not subject.heats:
        raise NoResultsError(
            f"{subject.label}: there are no results that {spec.name} can learn from. "
            "Add some to the results file, or give your own --draws."
        )
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed is {seed}. Give one from 0 to {2**32 - 1}.")
    return build_design(subject.heats, subject.target, spec)


def _sample(
    spec: ModelSpec, design: Design, seed: int, progress: Progress
) -> tuple[dict[str, Floats], Diagnostics]:
    progress("loading", 0.0)
    from betting.ratings.fitting import sample_posterior  # imports JAX

    try:
        return sample_posterior(spec, design, seed, progress)
    finally:
        progress("done", 1.0)


def _key(design: Design, subject: Subject, spec: ModelSpec, seed: int) -> str:
    """Hash what determines the draws: the data as the model sees it, the model, and our code."""
    settings = spec.model_dump(exclude={"description"}, warnings=False)
    digest = hashlib.sha256(repr((subject.target.competitors, settings, seed)).encode())
    for array in _leaves(design):
        digest.update(repr(array.shape).encode() + array.tobytes())
    for source in sorted(Path(ratings.__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:KEY_LENGTH]


def _leaves(tree: Any) -> Iterator[Floats]:
    for part in tree:
        yield from [part] if isinstance(part, np.ndarray) else _leaves(part)
