"""Hamiltonian Monte Carlo on many chains in step (Neal 2011; Hoffman, Radul and Sountsov 2021).

Only the trajectory is compiled. Tuning is plain NumPy, which keeps compilation short.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import ceil, prod
from threading import Event
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from betting.arrays import Array, Floats
from betting.ratings import density
from betting.ratings.design import Design
from betting.ratings.specs import ModelSpec

# Fixed, so that the draws do not depend on the number of cores.
GROUPS, CHAINS_PER_GROUP = 2, 8
LONGEST_TRAJECTORY = 5.0  # in posterior standard deviations
MAX_STEPS = 64
DIVERGENT_ENERGY = 1000.0
# XLA's library kernels cost more to call than arrays this small take to compute.
COMPILER_OPTIONS: dict[str, str | bool] = {"xla_cpu_experimental_ynn_fusion_type": ""}
SCALE_UPDATES = (0.15, 0.3, 0.55, 0.85)  # as shares of the warm-up


class Samples(NamedTuple):
    """Draws of shape (chains, draws, ...), and how many of the `transitions` diverged."""

    values: dict[str, Floats]
    divergences: int
    transitions: int


class Hmc:
    """Samples one posterior, compiling once however often it is asked."""

    def __init__(self, spec: ModelSpec, design: Design) -> None:
        sites = density.layout(spec, design)
        shapes = {name: shape for name, (shape, _, _) in sites.items()}
        sizes = [prod(shape) for shape in shapes.values()]
        bulk = np.repeat(np.array([site[1:] for site in sites.values()], np.float32), sizes, axis=0)
        self._centre, self._spread = bulk[:, :1], bulk[:, 1:]
        self._settings = spec.sampling
        self._design = jax.device_put(design)
        chains = np.tile(self._centre, CHAINS_PER_GROUP)
        trajectory = jax.jit(partial(_trajectory, spec, shapes))
        recorded = jax.jit(partial(_recorded, spec, shapes))
        with ThreadPoolExecutor(1) as pool:  # compiling one while the other is traced
            lowered = trajectory.lower(self._design, chains, chains, self._spread, 1)
            compiling = pool.submit(lowered.compile, COMPILER_OPTIONS)
            self._recorded = recorded.lower(self._design, chains).compile(COMPILER_OPTIONS)
            self._trajectory = compiling.result()

    def sample(self, seed: int, effort: int, report: Callable[[float], None]) -> Samples:
        """Run all the chains. Each step up in `effort` runs longer, with smaller steps."""
        interrupted = Event()

        def group(number: int) -> Samples:
            def tick(done: float) -> None:
                if interrupted.is_set():
                    raise KeyboardInterrupt
                if number == 0:
                    report(done)

            return self._run(np.random.default_rng([seed, effort, number]), effort, tick)

        with ThreadPoolExecutor(GROUPS) as pool:
            try:
                groups = list(pool.map(group, range(GROUPS)))
            finally:
                interrupted.set()
        return Samples(
            {name: np.concatenate([g.values[name] for g in groups]) for name in groups[0].values},
            sum(g.divergences for g in groups),
            sum(g.transitions for g in groups),
        )

    def _run(self, rng: np.random.Generator, effort: int, tick: Callable[[float], None]) -> Samples:
        warmup, thinning = self._settings.warmup * 2**effort, self._settings.thinning * 2**effort
        total = warmup + self._settings.draws * thinning
        noise = rng.standard_normal((len(self._centre), CHAINS_PER_GROUP), np.float32)
        position = self._centre + self._spread * noise / 2
        tuner = _Tuner(self._spread, warmup, acceptance=1 - 0.15 / 2**effort)
        kept, divergences = [], 0
        for iteration in range(total):
            length = LONGEST_TRAJECTORY * 1.5**effort * rng.uniform(0.25, 1)
            steps = min(
                ceil(length / tuner.step), ceil(MAX_STEPS * 2**effort * rng.uniform(0.5, 1))
            )
            momentum = rng.standard_normal(position.shape, np.float32)
            moved = self._trajectory(self._design, position, momentum, tuner.strides, steps)
            proposal, energy_gain = map(np.asarray, moved)
            chance = np.exp(-np.maximum(energy_gain, 0))
            position = np.where(rng.random(CHAINS_PER_GROUP) < chance, proposal, position)
            if iteration < warmup:
                tuner.learn(iteration, position, chance)
            else:
                divergences += int((energy_gain > DIVERGENT_ENERGY).sum())
                if (iteration - warmup + 1) % thinning == 0:
                    kept.append(self._recorded(self._design, position))
            tick((iteration + 1) / total)
        values = {
            name: np.stack([np.asarray(draw[name]).T for draw in kept], axis=1) for name in kept[0]
        }
        return Samples(values, divergences, (total - warmup) * CHAINS_PER_GROUP)


class _Tuner:
    """Learns each parameter's scale, and one step size, from all of a group's chains."""

    def __init__(self, scale: Floats, warmup: int, acceptance: float) -> None:
        self.step = 0.05
        self._scale, self._warmup, self._acceptance = scale, warmup, acceptance
        self._updates = {round(share * warmup) for share in SCALE_UPDATES}
        self._window: list[Floats] = []

    @property
    def strides(self) -> Floats:
        return np.float32(self.step) * self._scale

    def learn(self, iteration: int, position: Floats, chance: Floats) -> None:
        self._window.append(position)
        gain = 2 / np.sqrt(len(self._window))
        self.step *= float(np.exp(gain * (chance.mean() - self._acceptance)))
        if iteration in self._updates:
            settled = np.hstack(self._window[len(self._window) // 4 :])
            self._scale = settled.std(1, keepdims=True) + 1e-3 * self._scale
            self._window = []


def _unflatten(shapes: dict[str, tuple[int, ...]], flat: Array) -> density.Position:
    parts = jnp.split(flat, np.cumsum([prod(shape) for shape in shapes.values()])[:-1])
    return {n: part.reshape(*shapes[n], -1) for n, part in zip(shapes, parts, strict=True)}


def _recorded(
    spec: ModelSpec, shapes: dict[str, tuple[int, ...]], design: Design, flat: Array
) -> density.Position:
    return density.evaluate(spec, design, _unflatten(shapes, flat))[1]


def _trajectory(
    spec: ModelSpec,
    shapes: dict[str, tuple[int, ...]],
    design: Design,
    start: Array,
    start_momentum: Array,
    strides: Array,
    steps: Array,
) -> tuple[Array, Array]:
    """Return where leapfrog steps lead, and the energy gained, which is infinite if they blew up.

    Positions have shape (parameters, chains). The first pass moves nothing and only finds the
    starting gradient, so that the model is compiled once.
    """
    stride = _unflatten(shapes, strides)

    def summed(position: density.Position) -> tuple[Array, Array]:
        log_density = density.evaluate(spec, design, position)[0]
        return log_density.sum(), log_density

    def leap(index: Array, state: tuple[Array, ...]) -> tuple[Array, ...]:
        position, momentum, first, _ = state
        move, kick = index > 0, jnp.where((index == 0) | (index == steps), 0.5, 1.0)
        position = jax.tree.map(lambda q, p, s: q + move * s * p, position, momentum, stride)
        gradient, log_density = jax.grad(summed, has_aux=True)(position)
        momentum = jax.tree.map(lambda p, g, s: p + kick * s * g, momentum, gradient, stride)
        return position, momentum, jnp.where(move, first, log_density), log_density

    blank = jnp.zeros(start.shape[-1])
    state = (_unflatten(shapes, start), _unflatten(shapes, start_momentum), blank, blank)
    *ends, first, last = jax.lax.fori_loop(0, steps + 1, leap, state)
    end, momentum = (jnp.vstack([e[name].reshape(-1, len(blank)) for name in shapes]) for e in ends)
    gain = first - last + (momentum**2 - start_momentum**2).sum(0) / 2
    return end, jnp.where(jnp.isfinite(gain), gain, jnp.inf)
