"""Draws PG(1, eta) by rejection from a table of strips, nearly always with no exponential.

x = 4 PG has one mode. Outwards from it, each strip is as high as the density at its inner edge, and
as wide as gives all strips one area. A row of the table serves the tilts |eta| / 2 from its own to
the next row's, since more tilt only lowers the density, when that is left unnormalised.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from textlasso.bayes.kernels.randomness import uniform
from textlasso.support.arrays import Floats, Ints
from textlasso.support.jit import inlined_kernel, inner_kernel, kernel

STEEPEST_TILT = 16
ROWS_A_TILT = 8
# So many strips would fill the density. Their corners, and the two tails, take a few more.
STRIPS, SPARE_STRIPS = 256, 16
# Where the density's two series meet (Devroye's choice).
_JOIN = 0.64


class Strips(NamedTuple):
    # Rows x strips x 4: the inner edge, the signed width, the height, and the share of that height
    # which the density still has at the outer edge.
    table: Floats
    counts: Ints


@cache
def strips() -> Strips:
    rows = STEEPEST_TILT * ROWS_A_TILT
    made = Strips(np.zeros((rows, STRIPS + SPARE_STRIPS, 4)), np.zeros(rows, np.int64))
    _lay_strips(*made)
    return made


@inlined_kernel()
def draw_from_strips(rng: Generator, strips: Strips, tilt: float) -> float:
    """`tilt` is under STEEPEST_TILT."""
    table, row = strips.table, int(tilt * ROWS_A_TILT)
    excess = (tilt * tilt - row * row / ROWS_A_TILT**2) / 2
    while True:
        place = uniform(rng) * strips.counts[row]
        strip = int(place)
        level = place - strip
        x: float = table[row, strip, 0] + table[row, strip, 1] * uniform(rng)
        is_sure = level < table[row, strip, 3] * (1 - excess * x)
        if is_sure or level * table[row, strip, 2] < _density(x, tilt):
            return x / 4


@inner_kernel()
def _density(x: float, tilt: float) -> float:
    """That of 4 PG(1, 2 tilt), over cosh(tilt). A fifth term would be under 1e-25 of the first."""
    if x <= 0:
        return 0.0
    if x < _JOIN:
        scale, rate = math.sqrt(2 / (math.pi * x * x * x)), 1 / (2 * x)
    else:
        scale, rate = math.pi / 2, math.pi * math.pi * x / 8
    fall = math.exp(-8 * rate)
    cube = fall * fall * fall
    series = 1 - 3 * fall + (5 - 7 * cube) * cube
    return scale * series * math.exp(-rate - tilt * tilt * x / 2)


@kernel(_nrt=False)
def _lay_strips(table: Floats, counts: Ints) -> None:
    for row in range(len(table)):
        tilt = row / ROWS_A_TILT
        low, high = 0.01, 1.0
        for _ in range(60):  # a search by thirds for the mode
            third = (high - low) / 3
            if _density(low + third, tilt) < _density(high - third, tilt):
                low += third
            else:
                high -= third
        for side in range(-1, 2, 2):
            edge, height = low, _density(low, tilt)
            # The strips widen so fast that this takes them to 0, and past any mass that counts.
            while height > 1e-40:
                width = side / (STRIPS * math.cosh(tilt) * height)
                outer = _density(edge + width, tilt)
                strip = table[row, counts[row]]
                strip[0], strip[1], strip[2], strip[3] = edge, width, height, outer / height
                counts[row] += 1
                edge, height = edge + width, outer
