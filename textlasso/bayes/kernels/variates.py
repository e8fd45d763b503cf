"""Exact draws from the two distributions that the augmentations need."""

import math

from numpy.random import Generator

from textlasso.bayes.kernels.randomness import normal, uniform
from textlasso.bayes.kernels.strips import STEEPEST_TILT, Strips, draw_from_strips
from textlasso.support.jit import inlined_kernel, inner_kernel

# Beyond this, the density is under 1e-16 of its envelope.
_FARTHEST = 40.0


@inner_kernel()
def inverse_gaussian(rng: Generator, inverse_mean: float, shape: float) -> float:
    """Michael, Schucany and Haas's method, arranged to stay exact as the mean goes to infinity."""
    half = normal(rng) ** 2 / (2 * shape)
    inverse_root = inverse_mean + half + math.sqrt(half * (half + 2 * inverse_mean))
    if uniform(rng) * (inverse_root + inverse_mean) <= inverse_root:
        return 1 / inverse_root
    return inverse_root / inverse_mean**2


@inlined_kernel()
def polya_gamma(rng: Generator, strips: Strips, shape: float, eta: float) -> float:
    """Draw PG(shape, eta), as a sum over the units of the shape and its fraction."""
    total, tilt = 0.0, abs(eta) / 2
    while shape > 0:
        if shape >= 1 and tilt < STEEPEST_TILT:
            total += draw_from_strips(rng, strips, tilt)
        else:
            total += _draw_from_envelope(rng, shape if shape < 1 else 1.0, tilt)
        shape -= 1
    return total


@inner_kernel()
def _draw_from_envelope(rng: Generator, shape: float, tilt: float) -> float:
    """For a shape up to 1, an inverse Gaussian is 4 PG plus a Poisson number of jumps, at most
    log(2) on average. So it is an envelope, and at least half of its draws are kept."""
    while True:
        x = inverse_gaussian(rng, tilt / shape, shape * shape)
        if math.isnan(x) or (x < _FARTHEST and _is_under_series(x, shape, uniform(rng))):
            return x / 4


@inner_kernel()
def _is_under_series(x: float, shape: float, height: float) -> bool:
    """The terms may grow at first. Once they fall they go on falling, and bound the sum."""
    total, term, n = 1.0, 1.0, 0
    while True:
        ratio = (n + shape) * (2 * n + 2 + shape) / ((n + 1) * (2 * n + shape))
        ratio *= math.exp(-2 * (2 * n + 1 + shape) / x)
        term *= -ratio
        if ratio < 1 and abs(height - total) >= abs(term):
            return height < total
        total += term
        n += 1
