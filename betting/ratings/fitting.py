"""Sampling until the chains have converged."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin

from betting.arrays import Floats
from betting.errors import FitError
from betting.ratings.design import Design
from betting.ratings.hmc import Hmc
from betting.ratings.nuts import Nuts
from betting.ratings.posterior import Diagnostics, Posterior, Samples
from betting.ratings.specs import ModelSpec

CHUNK = 64  # quantities diagnosed at once, which bounds the memory that it takes
SAMPLERS: dict[str, type[Hmc | Nuts]] = {"hmc": Hmc, "nuts": Nuts}


def sample_posterior(
    spec: ModelSpec, design: Design, seed: int, report: Callable[[str, float], None]
) -> Posterior:
    """Return converged draws, or raise FitError. `report` hears what is happening, and how far."""
    report("compiling", 0.0)
    sampler = SAMPLERS[spec.sampling.method](spec, design, seed)
    for effort in range(spec.sampling.attempts):
        doing = "sampling longer" if effort else "sampling"
        samples = sampler.sample(effort, partial(report, doing))
        diagnostics = diagnose(samples)
        if diagnostics.converged:
            arrays = {
                name: values.reshape(-1, *values.shape[2:])
                for name, values in samples.values.items()
                if name != "skill"
            }
            return Posterior(arrays, diagnostics)
    raise FitError(
        f"The {spec.name} model did not converge ({diagnostics}), so nothing was stored or priced. "
        "Check the results for mistyped times, or try a simpler --model, or one with more "
        "[sampling] draws."
    )


def diagnose(samples: Samples) -> Diagnostics:
    """Return the worst of the diagnostics over the parameters and every rider's skill."""
    chains, draws = samples.values["strength"].shape[:2]
    flat = (values.reshape(chains, draws, -1) for values in samples.values.values())
    parts = [each[..., at : at + CHUNK] for each in flat for at in range(0, each.shape[2], CHUNK)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ess, rhat = np.hstack(list(pool.map(_ess_and_rhat, parts)))
    return Diagnostics(
        min_ess=float(np.where(ess < 0, chains * draws, ess).min()),
        max_rhat=float(rhat.max()),
        divergences=samples.divergences,
        transitions=samples.transitions,
        chains=chains,
    )


def _ess_and_rhat(values: Floats) -> Floats:
    # A value that the data fixes has nothing to converge; chains that all stuck still differ.
    varying = values[..., np.ptp(values, axis=(0, 1)) != 0]
    with np.errstate(all="ignore"):
        return np.array([effective_sample_size(varying), split_gelman_rubin(varying)])
