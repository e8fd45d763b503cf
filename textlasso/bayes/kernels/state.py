"""What the kernels read and write. Columns and the Gaussian outcome are standardised here."""

from typing import NamedTuple

import numpy as np

from textlasso.bayes.kernels.strips import Strips, strips
from textlasso.support.arrays import Floats, Ints


class Observations(NamedTuple):
    """The data, which all chains share. The matrix is stored by column and centred implicitly."""

    starts: Ints
    rows: Ints
    values: Floats
    means: Floats
    # The value of all a column's entries, or 0 if they differ. Equal entries are quicker.
    levels: Floats
    # A leap moves a column less its pivot. Where that is not 0, the column's empty rows move too.
    # These arrays, `starts`, `levels` and `outcome_sums` end with the intercept, whose pivot is -1.
    pivots: Floats
    levers: Floats  # mean less pivot: how far the centred intercept moves with the column
    gap_starts: Ints
    gap_rows: Ints
    # Bundle b is the columns members[bundle_starts[b] : bundle_starts[b + 1]].
    members: Ints
    bundle_starts: Ints
    # Each bundle has a square of cross-products in State.gram, from this offset on.
    gram_starts: Ints
    outcome: Floats  # K x n: the numbers, or an indicator for each class that has coefficients
    powers: Floats  # n: each row's likelihood is raised to this; 1 without weights
    outcome_sums: Floats  # K x p: (outcome * powers) @ (X - pivots)
    balance: Floats  # K x n: row weights that sum to 1 and favour the rarer side
    gaussian: bool
    weighted: bool


class Hyperprior(NamedTuple):
    """Lambda's density: lambda^(2 shape - 1) exp(-rate lambda^2) / (1 + cauchy lambda^2)."""

    shape: float
    rate: float
    cauchy: float


class Slabs(NamedTuple):
    """The sparse prior. Entry ZERO is the point mass, and the normal slabs follow, widening.

    The share of real coefficients is Beta(real_weight, weights[ZERO]), and their division among
    the slabs is Dirichlet(weights[1:]). The whole is tilted by exp(-cost * the sum of tau2).
    """

    variances: Floats
    weights: Floats
    total_weight: float  # of the slabs
    real_weight: float
    cost: float
    cells: int  # how many coefficients have this prior


class Prior(NamedTuple):
    sparse: bool
    slabs: Slabs
    horseshoe: bool
    learns_lambda: bool
    hyperprior: Hyperprior
    weak_variances: Floats  # p: the normal prior of an unpenalised column, 0 if penalised
    style_variances: Floats  # K x p: the chance association that groups add (see groups.py)
    intercept_precision: float
    # sigma^2 follows InverseGamma(noise_shape, noise_rate).
    noise_shape: float
    noise_rate: float


class State(NamedTuple):
    """One chain's position. A penalised coefficient is N(0, sigma^2 tau2) a priori."""

    coef: Floats  # K x p
    fitted: Floats  # K x p: coef plus the groups' chance association; the likelihood sees this
    tau2: Floats  # K x p
    slab: Ints  # K x p: the sparse prior's slab, whose variance is tau2; NO_SLAB elsewhere
    slab_counts: Ints
    slab_odds: Floats  # scratch
    intercept: Floats  # K
    scales: Floats  # lambda and sigma, at LAMBDA and SIGMA; sigma is 1 for classes
    eta: Floats  # K x n: intercept + centred columns @ fitted
    gram: Floats  # starts with NaN until it is first filled
    leaps: Ints  # K x p: how often a coefficient leaps in a sweep (see leaps.py)


class Bundle(NamedTuple):
    """Scratch for the columns in hand: their log-likelihood as a quadratic, and their prior."""

    curvature: Floats
    slope: Floats
    sums: Floats  # of each centred column, weighted
    position: Floats
    variance: Floats
    work: Floats


class Scratch(NamedTuple):
    """Room to work in. Kernels allocate nothing, so they need not count references."""

    weights: Floats  # n, as are the next three
    residuals: Floats
    offsets: Floats
    spare: Floats
    by_row: Floats  # K x n
    by_column: Floats  # (K + 1) x p
    by_class: Floats
    by_slab: Floats  # 2 x slabs
    order: Ints  # of the bundles
    bundle: Bundle
    strips: Strips  # shared, and only read


def scratch_for(data: Observations, slabs: Slabs) -> Scratch:
    (classes, n), widest = data.outcome.shape, data.bundle_starts[1]
    weights, residuals, offsets, spare = np.zeros((4, n))
    return Scratch(
        weights,
        residuals,
        offsets,
        spare,
        by_row=np.empty((classes, n)),
        by_column=np.empty((classes + 1, len(data.means))),
        by_class=np.empty(classes),
        by_slab=np.empty((2, len(slabs.variances))),
        order=np.arange(len(data.bundle_starts) - 1),
        bundle=Bundle(np.empty((widest, widest)), *np.empty((5, widest))),
        strips=strips(),
    )


LAMBDA, SIGMA = 0, 1
ZERO, NO_SLAB = 0, -1
