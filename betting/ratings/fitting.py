"""Sampling until the chains have converged."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin

from betting.errors import FitError
from betting.ratings.design import Design
from betting.ratings.hmc import Hmc, Samples
from betting.ratings.nuts import Nuts
from betting.ratings.posterior import Diagnostics, Posterior
from betting.ratings.specs import ModelSpec

SAMPLERS: dict[str, type[Hmc | Nuts]] = {"hmc": Hmc, "nuts": Nuts}


def sample_posterior(
    spec: ModelSpec, design: Design, seed: int, report: Callable[[str, float], None]
) -> Posterior:
    """Return converged draws, or raise FitError. `report` hears what is happening, and how far."""
    report("compiling", 0.0)
    sampler = SAMPLERS[spec.sampling.method](spec, design)
    for effort in range(spec.sampling.attempts):
        doing = "sampling longer" if effort else "sampling"
        samples = sampler.sample(seed, effort, partial(report, doing))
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
    stacked = np.concatenate([v.reshape(chains, draws, -1) for v in samples.values.values()], 2)
    # A value that the data fixes has nothing to converge; chains that all stuck still differ.
    varying = stacked[:, :, np.ptp(stacked, axis=(0, 1)) != 0]
    with np.errstate(all="ignore"):
        ess, rhat = effective_sample_size(varying), split_gelman_rubin(varying)
    return Diagnostics(
        min_ess=float(np.where(ess < 0, chains * draws, ess).min()),
        max_rhat=float(rhat.max()),
        divergences=samples.divergences,
        transitions=samples.transitions,
        chains=chains,
    )
