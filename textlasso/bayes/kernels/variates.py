"""Exact draws from the two distributions that the augmentations need."""

import math

from numpy.random import Generator

from textlasso.bayes.kernels.randomness import exponential, normal, uniform
from textlasso.support.jit import inner_kernel

# Where the two series for the density of J* = 4 PG meet (Devroye's choice).
_JOIN = 0.64
# The normal tail beyond 1 / sqrt(_JOIN) lies under an exponential curve with this rate.
_TAIL_START = 1 / math.sqrt(_JOIN)
_TAIL_RATE = (_TAIL_START + math.sqrt(_TAIL_START**2 + 4)) / 2
_TAIL_MASS = (
    4 / math.sqrt(2 * math.pi) * math.exp(_TAIL_RATE**2 / 2 - _TAIL_RATE * _TAIL_START) / _TAIL_RATE
)
# Beyond this tilt, a whole inverse Gaussian is the tighter envelope.
_STEEP = math.log(2 / _TAIL_MASS)
# The series' second term never exceeds 0.6% of its first.
_SURE = 0.994
# Beyond this, a fractional shape's density is under 1e-16 of its envelope.
_FARTHEST = 40.0


@inner_kernel()
def inverse_gaussian(rng: Generator, inverse_mean: float, shape: float) -> float:
    """Michael, Schucany and Haas's method, arranged to stay exact as the mean goes to infinity."""
    half = normal(rng) ** 2 / (2 * shape)
    inverse_root = inverse_mean + half + math.sqrt(half * (half + 2 * inverse_mean))
    if uniform(rng) * (inverse_root + inverse_mean) <= inverse_root:
        return 1 / inverse_root
    return inverse_root / inverse_mean**2


@inner_kernel()
def polya_gamma(rng: Generator, eta: float) -> float:
    """Draw PG(1, eta) by the alternating-series rejection of Polson, Scott and Windle.

    Their envelope needs two normal probabilities for each draw. This one is slightly looser left
    of the join, so that its mass has a closed form.
    """
    tilt = abs(eta) / 2
    decay = math.pi**2 / 8 + tilt * tilt / 2
    steep = tilt > _STEEP
    # Both masses are multiplied by exp(tilt) when steep, so that neither underflows.
    left = 2.0 if steep else _TAIL_MASS
    right = math.pi / 2 * math.exp((tilt if steep else 0.0) - decay * _JOIN) / decay
    while True:
        if uniform(rng) * (left + right) < right:
            x = _JOIN + exponential(rng) / decay
        elif steep:
            x = inverse_gaussian(rng, tilt, 1.0)
            if x > _JOIN:
                continue
        else:
            deviate = _TAIL_START + exponential(rng) / _TAIL_RATE
            x = 1 / (deviate * deviate)
            if 2 * exponential(rng) < (deviate - _TAIL_RATE) ** 2 + tilt * tilt * x:
                continue
        height = uniform(rng)
        if height < _SURE or _is_under_series(x, height):
            return x / 4


@inner_kernel()
def _is_under_series(x: float, height: float) -> bool:
    """Compare with the density over its first term; partial sums bound it from each side."""
    rate = math.pi**2 * x / 2 if x > _JOIN else 2 / x
    total, n = 1.0, 1
    while True:
        total -= (2 * n + 1) * math.exp(-rate * n * (n + 1))
        if height <= total:
            return True
        total += (2 * n + 3) * math.exp(-rate * (n + 1) * (n + 2))
        if not height <= total:
            return False
        n += 2


@inner_kernel()
def polya_gamma_of_shape(rng: Generator, shape: float, eta: float) -> float:
    """Draw PG(shape, eta), as a sum over the whole part of the shape and its fraction."""
    total = 0.0
    while shape >= 1:
        total += polya_gamma(rng, eta)
        shape -= 1
    while shape > 0:
        # An inverse Gaussian is 4 PG plus a Poisson number of jumps, at most log(2) on average.
        # So it is an envelope, and at least half of its draws are kept.
        x = inverse_gaussian(rng, abs(eta) / (2 * shape), shape * shape)
        if x < _FARTHEST and _is_under_fractional_series(x, shape, uniform(rng)):
            return total + x / 4
    return total


@inner_kernel()
def _is_under_fractional_series(x: float, shape: float, height: float) -> bool:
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
