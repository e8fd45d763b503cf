"""Chooses lambda by the deviance of held-out rows."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from textlasso.lasso.path import checked_lambdas, own_grid, visit_all
from textlasso.lasso.problem import Problem
from textlasso.lasso.solver import STRETCH, TOLERANCE, Path, Solver, refine_path
from textlasso.support import progress, tall
from textlasso.support.arrays import Bools, Floats, Ints, Sparse
from textlasso.support.errors import InputError

STAGE = "Cross-validating"
LONGEST_GRID = 200
# From here on the own grid takes two steps at a time, which is glmnet's spacing for tall matrices.
# The folds are then dealt once, and their luck moves the choice by more than that.
MANY_ROWS = 10_000
ROUNDING = 1e-6  # losses that differ by less than this share are tied
# The own grid ends this many steps after the least loss; see `_has_turned`.
STEPS_AFTER_A_CLEAR_DIP, STEPS_AFTER_A_RISE, STEPS_WITHOUT_GAIN = 5, 10, 20
CLEAR = 2  # standard errors
LEAST_GAIN = 0.01  # of a standard error


@dataclass(frozen=True)
class CrossValidation:
    """The path on all rows, and how well each of its lambdas predicts rows that were held out."""

    path: Path
    loss: Floats  # mean deviance at each lambda
    se: Floats  # its standard error over the folds of one repeat, averaged over the repeats
    fold_losses: Floats  # repeats x folds x lambdas
    null_fold_losses: Floats  # repeats x folds, of the model with no penalised column
    fold_weights: Floats  # repeats x folds: the total weight of each fold's rows
    fold_ids: Ints
    _solver: Solver = field(repr=False)
    _steps: list[int] = field(repr=False)

    @property
    def paired_se(self) -> Floats:
        """The standard error of what the penalised columns gain in each fold, and at most `se`.

        A fold that is hard at every lambda, for its authors, its outliers or a level of a control,
        widens `se` but says nothing about which lambda is better.
        """
        return paired_error(self.fold_losses, self.null_fold_losses, self.fold_weights)

    def index(self, rule: Literal["1se", "min"] = "1se", paired: bool = False) -> int:
        """The lambda of least loss, or the largest within one standard error of that loss.

        The error is glmnet's `se`, or `paired_se` if `paired`.
        """
        se = self.paired_se if paired else self.se
        return choose_lambda(self.path.lambdas, self.loss, se, rule)

    def refined_path(self, index: int | None = None) -> Path:
        """`path` at a tolerance of 1e-6, everywhere or at one lambda, if it was looser."""
        chosen = np.arange(len(self.loss)) if index is None else np.array([index])
        return refine_path(self._solver, self.path, chosen)

    def held_out(self, index: int) -> Floats:
        """Linear predictors (repeats x rows x K), each from the fit that did not see the row."""
        return self._predict(self._steps[index])

    def null_held_out(self) -> Floats:
        """The same for the model of the intercept and the unpenalised columns alone."""
        return self._predict(0)

    def _predict(self, step: int) -> Floats:
        problem = self._solver.problem
        folds, parts = self.fold_losses.shape[1], (problem.X, problem.beside)
        eta = np.empty((*self.fold_ids.shape, problem.outputs))
        for repeat, ids in enumerate(self.fold_ids):
            fits = slice(1 + repeat * folds, 1 + (repeat + 1) * folds)
            coef, intercept = self._solver.coefficients(step, fits)
            eta[repeat] = intercept[ids]
            for X, own in zip(parts, np.split(coef, [problem.X.shape[1]], axis=1), strict=True):
                if own.any():
                    stacked = own.reshape(-1, problem.outputs)
                    for rows, block in tall.blocks(X):
                        eta[repeat, rows] += _by_fold(block, ids[rows], folds) @ stacked
        return eta


def _by_fold(X: Sparse, ids: Ints, folds: int) -> Sparse:
    """Each fold gets columns of its own, so that a row meets its own fold's coefficients."""
    width = X.shape[1]
    columns = X.indices + np.repeat(ids.astype(np.int64) * width, np.diff(X.indptr))
    return sparse.csr_array((X.data, columns, X.indptr), (len(ids), folds * width))


def choose_lambda(lambdas: Floats, loss: Floats, se: Floats, rule: str) -> int:
    if rule not in ("1se", "min"):
        raise InputError(f"No rule is called {rule!r}. Use 1se or min.")
    best = np.argmin(loss)
    allowed = loss <= loss[best] * (1 + ROUNDING) + (se[best] if rule == "1se" else 0)
    return int(np.argmax(np.where(allowed, lambdas, -1)))


def cross_validate(
    problem: Problem,
    fold_ids: ArrayLike,
    lambdas: ArrayLike | None = None,
    include: float | None = None,
    tol: float = TOLERANCE,
    jobs: int | None = None,
    slack: float = 0.0,
) -> CrossValidation:
    """Fit all rows, and all but each fold of `fold_ids` (repeats x rows, numbered from 0).

    Given `lambdas` are fitted whole. Otherwise the grid starts where nothing is selected and runs
    until the loss has clearly turned, and at least to `include`, which it then contains.
    A fit may stop once its violation is under `slack` times lambda, even if that exceeds `tol`.
    """
    ids = np.atleast_2d(fold_ids)
    grid = None if lambdas is None else checked_lambdas(lambdas)
    weights = _fold_weights(problem, ids)

    def training(fit: int) -> Bools:
        repeat, fold = divmod(fit - 1, weights.shape[1])
        return np.asarray(ids[repeat] != fold) if fit else np.ones(ids.shape[1], bool)

    progress.report(STAGE)
    solver = Solver(problem, training, 1 + weights.size, tol, jobs, slack)
    null = solver.held_out_losses(0)[1:].reshape(weights.shape)
    grid, steps, losses = follow_path(solver, null, weights, grid, include)
    solver.end()
    path = solver.path(0, grid, steps)
    loss, se = summarize(losses, weights)
    return CrossValidation(path, loss, se, losses, null, weights, ids, solver, steps)


def _fold_weights(problem: Problem, ids: Ints) -> Floats:
    if ids.shape[1:] != problem.y.shape or ids.dtype.kind not in "iu" or ids.min() < 0:
        raise InputError("Give every row a fold in each repeat, as a whole number from 0.")
    weights = np.array(
        [np.bincount(repeat, problem.weights, ids.max() + 1) for repeat in ids], float
    )
    if (np.count_nonzero(weights, axis=1) < 2).any():
        raise InputError(
            "Cross-validation needs rows of positive weight in at least two folds. "
            "Give more rows or more groups."
        )
    return weights


def summarize(losses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean loss and glmnet's `cvsd`, each averaged over the repeats."""
    shares = (weights / weights.sum(axis=1, keepdims=True))[..., None]
    means = (shares * losses).sum(axis=1, keepdims=True)
    freedom = np.maximum(np.count_nonzero(shares, axis=1) - 1, 1)
    errors = np.sqrt((shares * (losses - means) ** 2).sum(axis=1) / freedom)
    return means.mean(axis=(0, 1)), errors.mean(axis=0)


def paired_error(losses: Floats, null: Floats, weights: Floats) -> Floats:
    _, of_gains = summarize(null[..., None] - losses, weights)
    return np.minimum(of_gains, summarize(losses, weights)[1])


def follow_path(
    solver: Solver, null: Floats, weights: Floats, grid: Floats | None, include: float | None
) -> tuple[Floats, list[int], Floats]:
    """The lambdas visited, the solver's step for each, and the losses of the fits after fit 0."""

    def losses_at(steps: list[int]) -> Floats:
        losses = np.column_stack([solver.held_out_losses(step)[1:] for step in steps])
        return losses.reshape(*weights.shape, -1)

    if grid is not None:
        steps = visit_all(solver, grid, STAGE)
        return grid, steps, losses_at(steps)
    stride = 1 if len(solver.problem.y) < MANY_ROWS else 2
    grid = own_grid(solver.largest_lambdas[0], LONGEST_GRID)[::stride]
    if include is not None:
        grid = np.union1d(grid, checked_lambdas(include))[::-1]
    steps, losses = [], np.zeros((*weights.shape, 0))
    for first in range(0, len(grid), STRETCH):
        progress.report(STAGE, first)
        steps += solver.visit(grid[first : first + STRETCH])
        losses = np.concatenate([losses, losses_at(steps[first:])], axis=2)
        reached = include is None or grid[len(steps) - 1] <= include
        if reached and _has_turned(losses, null, weights, stride):
            break
    return grid[: len(steps)].copy(), steps, losses


def _has_turned(losses: Floats, null: Floats, weights: Floats, stride: int) -> bool:
    """Whether smaller lambdas, which cost the most, are unlikely to do better than those seen."""
    loss, se = summarize(losses, weights)
    best = np.argmin(loss)
    steps_since = stride * (len(loss) - 1 - best)

    # Fold by fold, the least loss lies clearly below both ends of the path.
    ends = np.stack([null, losses[..., -1]], axis=-1)
    heights, errors = summarize(ends - losses[..., best, None], weights)
    if steps_since >= STEPS_AFTER_A_CLEAR_DIP and (heights > CLEAR * errors).all():
        return True

    # The loss has risen by more than the luck of the folds.
    if steps_since >= STEPS_AFTER_A_RISE and heights[1] > se[best] / np.sqrt(len(weights)):
        return True

    # The loss has long stopped falling.
    earlier = loss[: -STEPS_WITHOUT_GAIN // stride].min(initial=np.inf)
    least_gain = LEAST_GAIN * paired_error(losses, null, weights)[best] + ROUNDING * loss[best]
    return bool(earlier - loss[best] <= least_gain)
