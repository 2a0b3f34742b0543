"""The compiled part of Hamiltonian Monte Carlo. Positions have shape (parameters, chains)."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import prod
from typing import TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from betting.arrays import Array
from betting.ratings import density
from betting.ratings.design import Design
from betting.ratings.specs import ModelSpec

Shapes: TypeAlias = dict[str, tuple[int, ...]]
# XLA's library kernels cost more to call than arrays this small take to compute.
COMPILER_OPTIONS: dict[str, str | bool] = {"xla_cpu_experimental_ynn_fusion_type": ""}


class Dynamics:
    """A posterior, compiled for some number of chains.

    `centre` and `spread` say roughly where its bulk lies, shape (parameters, 1).
    """

    def __init__(self, spec: ModelSpec, design: Design, chains: int) -> None:
        sites = density.layout(spec, design)
        shapes = {name: shape for name, (shape, _, _) in sites.items()}
        bulk = np.array([site[1:] for site in sites.values()], np.float32)
        bulk = np.repeat(bulk, [prod(shape) for shape in shapes.values()], axis=0)
        self.centre, self.spread = bulk[:, :1], bulk[:, 1:]

        data, example = jax.device_put(design), np.tile(self.centre, chains)
        leapfrog = jax.jit(partial(_leapfrog, spec, shapes))
        recorded = jax.jit(partial(_recorded, spec, shapes))
        with ThreadPoolExecutor(1) as pool:  # one compiles while the other is traced
            lowered = leapfrog.lower(data, example, example, self.spread, 1)
            compiling = pool.submit(lowered.compile, COMPILER_OPTIONS)
            self.recorded = partial(recorded.lower(data, example).compile(COMPILER_OPTIONS), data)
            self.leapfrog = partial(compiling.result(), data)


def _unflatten(shapes: Shapes, flat: Array) -> density.Position:
    parts = jnp.split(flat, np.cumsum([prod(shape) for shape in shapes.values()])[:-1])
    return {n: part.reshape(*shapes[n], -1) for n, part in zip(shapes, parts, strict=True)}


def _flatten(shapes: Shapes, position: density.Position) -> Array:
    return jnp.vstack([position[name].reshape(prod(shape), -1) for name, shape in shapes.items()])


def _recorded(spec: ModelSpec, shapes: Shapes, design: Design, flat: Array) -> density.Position:
    return density.evaluate(spec, design, _unflatten(shapes, flat))[1]


def _leapfrog(
    spec: ModelSpec,
    shapes: Shapes,
    design: Design,
    start: Array,
    start_momentum: Array,
    strides: Array,
    steps: Array,
) -> tuple[Array, Array, Array]:
    """Return where the steps lead, the gradient there, and the energy gained (infinite if lost).

    The first pass moves nothing and only finds the starting gradient, so that the model is
    compiled once.
    """
    stride = _unflatten(shapes, strides)

    def summed(position: density.Position) -> tuple[Array, Array]:
        log_density = density.evaluate(spec, design, position)[0]
        return log_density.sum(), log_density

    def leap(index: Array, state: tuple[Array, ...]) -> tuple[Array, ...]:
        position, momentum, _, first, _ = state
        move, kick = index > 0, jnp.where((index == 0) | (index == steps), 0.5, 1.0)
        position = jax.tree.map(lambda q, p, s: q + move * s * p, position, momentum, stride)
        gradient, log_density = jax.grad(summed, has_aux=True)(position)
        momentum = jax.tree.map(lambda p, g, s: p + kick * s * g, momentum, gradient, stride)
        return position, momentum, gradient, jnp.where(move, first, log_density), log_density

    origin, blank = _unflatten(shapes, start), jnp.zeros(start.shape[-1])
    state = (origin, _unflatten(shapes, start_momentum), origin, blank, blank)
    *ends, first, last = jax.lax.fori_loop(0, steps + 1, leap, state)
    end, momentum, gradient = (_flatten(shapes, each) for each in ends)
    gain = first - last + (momentum**2 - start_momentum**2).sum(0) / 2
    return end, gradient, jnp.where(jnp.isfinite(gain), gain, jnp.inf)
