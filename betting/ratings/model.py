"""A model file's terms, assembled into one NumPyro model."""

from collections.abc import Mapping

import jax.numpy as jnp
import numpy as np
import numpyro

from betting.arrays import Array
from betting.ratings import likelihoods, terms
from betting.ratings.design import Design
from betting.ratings.sites import Sites, rows
from betting.ratings.specs import ModelSpec

SKILL_TERMS = {"ability": terms.ability, "drift": terms.drift}


def model(spec: ModelSpec, design: Design, chains: int) -> None:
    """Declare `chains` independent copies of a model, along the last axis of every site."""
    sites = Sites(spec.priors, chains)
    skill = jnp.zeros((len(design.rider), chains))
    for name, term in SKILL_TERMS.items():
        if name in spec.terms:
            skill += term(sites, design)
    strength = numpyro.deterministic("skill", skill)
    if "home" in spec.terms:
        strength += terms.home(sites, design)
    if "qualifying" in spec.terms:
        speeds = terms.speed(sites, design) if "speed" in spec.terms else None
        strength += terms.qualifying(sites, design, speeds)
    numpyro.deterministic("strength", rows(strength, design.target))

    gap = rows(strength, design.duels.winner) - rows(strength, design.duels.loser)
    starters = rows(strength, design.races.entry)
    if "form" in spec.terms:
        scale = sites.scalar("form_scale")
        gap += scale * sites.logistic("match_form", len(gap))
        # Two riders' effects then differ by as much as one match's.
        starters += scale / np.sqrt(2) * sites.logistic("race_form", len(starters))
    numpyro.factor("duels", likelihoods.best_of(numpyro.deterministic("gap", gap), design.duels))
    numpyro.factor("races", likelihoods.plackett_luce(starters, design.races))


def recorded(spec: ModelSpec, design: Design, values: Mapping[str, Array]) -> dict[str, Array]:
    """Return what a fit keeps of the model's sites, each with its own axis second to last."""
    kept = {
        name: values[name] for name in (*spec.parameters, "skill", "strength") if name in values
    }
    if "speed" in spec.terms:
        kept["per_second"] = values["per_second"]
        kept["lap"] = jnp.take(values["lap"], design.target, axis=-2)
    return kept
