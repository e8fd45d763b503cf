"""Turns a regression into the standardised form that the kernels sample, and draws back again."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textlasso.bayes.bundles import correlated_bundles
from textlasso.bayes.groups import chance_share, design_effects
from textlasso.bayes.kernels.state import Observations, Prior
from textlasso.bayes.priors import prior_of
from textlasso.bayes.specification import Regression, SamplerSettings
from textlasso.families import Family, family_named
from textlasso.support.arrays import Bools, Floats, Ints, Sparse
from textlasso.support.checks import (
    check_class_codes,
    checked_amounts,
    checked_matrix,
    checked_numbers,
)
from textlasso.support.errors import InputError

# A logistic bundle's cross-products are recomputed in every sweep, a Gaussian bundle's are not.
WIDEST_LOGISTIC_BUNDLE = 16
WIDEST_GAUSSIAN_BUNDLE = 256
# A column with this share of the rows leaps about its centre, or the intercept would hold it back.
COMMON_SHARE = 0.3
# A row whose weight is under this share of the largest is left out, as one of weight 0 is.
LEAST_WEIGHT = 1e-9


@dataclass(frozen=True)
class StandardForm:
    family: Family
    data: Observations
    prior: Prior
    matrix: Sparse  # the data's columns, for scipy
    varies: Bools  # for each of the caller's columns; the constant ones are left out
    centres: Floats
    deviations: Floats
    divisors: Floats
    outcome_centre: float
    outcome_scale: float
    is_grouped: bool
    design_effects: Floats | None  # None without groups or weights
    chance_share: float  # 0 without groups, or if the outcome is a number

    @property
    def classes(self) -> int:
        """How many coefficient vectors there are."""
        return len(self.data.outcome)

    def unscale(self, trace: Floats) -> tuple[Floats, Floats]:
        """From `advance`'s rows to lambda, sigma and the intercepts, and rows x p x K."""
        scalars = trace[:, : 2 + self.classes].copy()
        scalars[:, 1:] *= self.outcome_scale
        coef = trace[:, 2 + self.classes :].reshape(len(trace), len(self.divisors), self.classes)
        coef = coef * (self.outcome_scale / self.divisors)[:, None]
        if self.classes > 1:
            # The data say nothing of a common shift, and the weak priors next to nothing.
            controls = self.prior.weak_variances > 0
            coef[:, controls] -= coef[:, controls].mean(axis=2, keepdims=True)
        scalars[:, 2:] += self.outcome_centre - np.einsum("dpk,p->dk", coef, self.centres)
        if self.classes > 1:
            scalars[:, 2:] -= scalars[:, 2:].mean(axis=1, keepdims=True)
        return scalars, coef


def standard_form_of(regression: Regression, settings: SamplerSettings) -> StandardForm:
    family = family_named(regression.family)
    gaussian = not family.has_classes
    X, y, powers, groups = _rows_that_count(regression)
    n, p = X.shape
    outcome, outcome_centre, outcome_scale = _outcome(y, family)
    unpenalized = np.zeros(p, bool)
    if regression.unpenalized is not None:
        unpenalized = checked_numbers(regression.unpenalized, p, "unpenalized flags", "column") != 0

    varies = X.max(axis=0).toarray().ravel() > X.min(axis=0).toarray().ravel()
    if not varies.any():
        raise InputError("Every column is constant, so there is nothing to estimate.")
    if not varies.all():
        X, unpenalized = X[:, varies], unpenalized[varies]
    centres, deviations = _moments(X)
    divisors = np.where(unpenalized | regression.standardize, deviations, 1.0)
    # Full columns are centred outright: a date's mean would otherwise swamp its variation.
    counts = np.diff(X.indptr)
    removed = np.where(counts == n, centres, 0.0)
    X.data -= np.repeat(removed, counts)
    X.data /= np.repeat(divisors, counts)
    variances = (deviations / divisors) ** 2

    effects, share, styles = None, 0.0, np.zeros((len(outcome), X.shape[1]))
    rows = float(powers.sum())
    spreads = np.array([np.cov(row, aweights=powers, ddof=0) for row in outcome])
    if groups is not None or (powers != 1).any():
        effects = design_effects(X, outcome, unpenalized, groups, powers)
        squares = powers @ X.power(2) - (powers @ X) ** 2 / rows
        styles = (effects - 1) / (spreads[:, None] * squares)
        if groups is not None and not gaussian:
            share = chance_share(X, outcome, unpenalized, effects, powers)
        rows /= float(effects.mean())
    class_variance = None if gaussian else float(spreads.mean())
    prior = prior_of(settings, class_variance, rows, variances, unpenalized, styles)
    data = _observations(X, (centres - removed) / divisors, outcome, powers, gaussian)
    return StandardForm(
        family,
        data,
        prior,
        X,
        varies,
        centres,
        deviations,
        divisors,
        outcome_centre,
        outcome_scale,
        groups is not None,
        effects,
        share,
    )


def _rows_that_count(regression: Regression) -> tuple[Sparse, Floats, Floats, Ints | None]:
    """A copy of the matrix, the outcome, the power of each row's likelihood, and the groups.

    The powers sum to Kish's effective number of rows, which is what the weighted data are worth.
    """
    X = checked_matrix(regression.X)
    n, groups = X.shape[0], None
    y = checked_numbers(regression.y, n, "outcomes", "row")
    weights = checked_amounts(regression.weights, n, "weights", "row")
    if not weights.any():
        raise InputError("All weights are zero. Give some rows a positive weight.")
    weights = weights / weights.max()
    kept = weights > LEAST_WEIGHT
    if regression.groups is not None:
        groups = np.unique(regression.groups, return_inverse=True)[1]
        checked_numbers(groups, n, "groups", "row")
        groups = groups[kept]
    X = sparse.csc_array(X if kept.all() else X[kept], dtype=np.float64, copy=True)
    return X, y[kept], weights[kept] * weights.sum() / (weights @ weights), groups


def _outcome(y: Floats, family: Family) -> tuple[Floats, float, float]:
    """The K x n outcome, with the centre and scale that were taken out of it."""
    levels = np.unique(y)
    if len(levels) < 2:
        raise InputError("The outcome takes only one value, so there is nothing to estimate.")
    if not family.has_classes:
        return ((y - y.mean()) / y.std())[None], float(y.mean()), float(y.std())
    check_class_codes(y, np.ones(len(y)), len(levels) if family.per_class else 2)
    return np.ascontiguousarray(family.targets(y, len(levels)).T), 0.0, 1.0


def _moments(X: Sparse) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation (divisor n). No column is empty."""
    n, counts = X.shape[0], np.diff(X.indptr)
    means = np.add.reduceat(X.data, X.indptr[:-1]) / n
    squares = np.repeat(means, counts)
    squares -= X.data
    squares *= squares
    return means, np.sqrt((np.add.reduceat(squares, X.indptr[:-1]) + (n - counts) * means**2) / n)


def _observations(
    X: Sparse, means: Floats, outcome: Floats, powers: Floats, gaussian: bool
) -> Observations:
    n = X.shape[0]
    bundles = correlated_bundles(X, WIDEST_GAUSSIAN_BUNDLE if gaussian else WIDEST_LOGISTIC_BUNDLE)
    sizes = np.array([0, *map(len, bundles)], dtype=np.int64)
    balance = np.ones_like(outcome) if gaussian else (outcome - outcome.mean(axis=1)[:, None]) ** 2
    balance *= powers
    balance /= balance.sum(axis=1, keepdims=True)
    counts = np.diff(X.indptr)
    is_common = counts >= (math.inf if gaussian else COMMON_SHARE * n)
    pivots = np.append(np.where(is_common, balance.mean(axis=0) @ X, 0.0), -1.0)
    gaps = [
        *(_empty_rows(X, int(j)) for j in np.flatnonzero(is_common)),
        np.arange(n, dtype=np.uint32),
    ]
    sums = np.pad((outcome * powers) @ X, [(0, 0), (0, 1)]) - np.outer(outcome @ powers, pivots)
    lowest, highest = (end.reduceat(X.data, X.indptr[:-1]) for end in (np.minimum, np.maximum))
    # Unsigned indices spare numba a test for negative ones at every entry.
    return Observations(
        starts=np.append(X.indptr, X.nnz).astype(np.uint64),
        rows=X.indices.astype(np.int32, copy=False).view(np.uint32),
        values=np.ascontiguousarray(X.data),
        means=means,
        levels=np.append(np.where(lowest == highest, lowest, 0.0), 1.0),
        pivots=pivots,
        levers=np.append(means, 0.0) - pivots,
        gap_starts=np.cumsum([0, *(is_common * (n - counts)), n]).astype(np.uint64),
        gap_rows=np.concatenate(gaps),
        members=np.concatenate(bundles).astype(np.uint32),
        bundle_starts=np.cumsum(sizes),
        gram_starts=np.cumsum(sizes**2),
        outcome=outcome,
        powers=powers,
        outcome_sums=np.ascontiguousarray(sums),
        balance=balance,
        gaussian=gaussian,
        weighted=bool((powers != 1).any()),
    )


def _empty_rows(X: Sparse, column: int) -> Ints:
    rows = np.arange(X.shape[0], dtype=np.uint32)
    return np.delete(rows, X.indices[X.indptr[column] : X.indptr[column + 1]])
