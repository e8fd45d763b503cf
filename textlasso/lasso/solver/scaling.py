"""A problem recast for the solver: well scaled, so that single precision loses nothing."""

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from textlasso.lasso.problem import Problem
from textlasso.lasso.solver.copies import MergedColumns, MergedRows, Parts, per_part
from textlasso.lasso.solver.losses import FAMILY_CODES
from textlasso.lasso.solver.rows import FIRST_COLUMN, Rows
from textlasso.lasso.solver.splitting import Splitter
from textlasso.support import tall
from textlasso.support.arrays import Bools, Floats, Ints, Sparse

# A column with fewer non-zeros than this share has a mean within three standard deviations of 0.
DENSE_SHARE = 0.9
WIDEST_IN_SINGLE = 1e15  # penalty weights that lie further apart need double precision
# With this many rows a column, a working set saves no more time than it costs to keep, and it would
# cost each thread a copy of the matrix.
TALL = 50


class ScaledProblem:
    """The problem without its copies of rows and columns, and in units that are near 1.

    Column j is stored as (x_j - shift_j) / unit_j, a numeric outcome as (y - y_shift) / y_unit,
    and lambda as lambda / lambda_unit.
    """

    def __init__(self, problem: Problem, dtype: DTypeLike) -> None:
        self.problem, self.family = problem, FAMILY_CODES[problem.family.name]
        self.y_shift, self.y_unit = 0.0, 1.0
        if not problem.family.has_classes:
            self.y_shift = float(np.average(problem.y, weights=problem.weights))
            variance = np.average((problem.y - self.y_shift) ** 2, weights=problem.weights)
            self.y_unit = float(np.sqrt(variance)) or 1.0
        y = (problem.y - self.y_shift) / self.y_unit

        self.merged_columns = MergedColumns([problem.X, problem.beside], problem.penalty_factors)
        self.penalty_factors = problem.penalty_factors[self.merged_columns.kept]
        parts = self.merged_columns.take([problem.X, problem.beside])
        self.merged_rows = MergedRows(parts, y)

        counts = np.concatenate([tall.column_counts(X) for X in parts])
        self.shift, self.unit = np.zeros(len(counts)), np.ones(len(counts))
        dense = counts > DENSE_SHARE * len(y)
        self.has_values = dense | np.concatenate([_holds_values(X) for X in parts])
        # The narrowest types will do, since each thread may hold a copy of the matrix.
        slot_type = np.uint16 if FIRST_COLUMN + len(counts) < 2**16 else np.uint32
        start_type = sparse.get_index_dtype(maxval=counts.sum() + 8 * len(y))
        one_starts, one_slots, self.one_counts = self._ones(parts, slot_type, start_type)
        values = self._values(parts, dense)
        self.value_counts = tall.column_counts(values)
        self._scale_penalty()
        too_wide = max(self.l1.max(initial=0), self.l2.max(initial=0)) > WIDEST_IN_SINGLE
        self.dtype = np.dtype(np.float64 if too_wide else dtype)
        self.y = y[self.merged_rows.kept].astype(self.dtype)
        self.rows = Rows(
            one_starts,
            one_slots,
            values.indptr.astype(start_type),
            values.indices.astype(slot_type) + slot_type(FIRST_COLUMN),
            values.data.astype(self.dtype, copy=False),
        )
        self.is_tall = len(self.y) >= TALL * len(counts)
        if self.is_tall:
            splitter = Splitter(self.rows, self.one_counts, self.value_counts)
            self.rows, self.no_columns = splitter.split(np.arange(len(counts)))

    def _scale_penalty(self) -> None:
        """Set `l1` and `l2`, the weights of the stored coefficients. The least `l1` is 1.

        If the problem standardises, each fit multiplies them by its own standard deviations.
        """
        factors, l1_ratio = self.penalty_factors, self.problem.l1_ratio
        scale = 1 if self.problem.standardize else 1 / self.unit
        l1 = factors * l1_ratio * scale / self.y_unit
        self.lambda_unit = 1 / float(l1[l1 > 0].min()) if l1.any() else 1.0
        self.l1 = self.lambda_unit * l1
        self.l2 = (
            self.lambda_unit * factors * (1 - l1_ratio) * scale**2 / self.merged_columns.copies
        )

    def _ones(
        self, parts: Parts, slot_type: DTypeLike, start_type: DTypeLike
    ) -> tuple[Ints, Ints, Ints]:
        """Where each row's ones start, their slots, and how many each column has."""
        kept, counts = self.merged_rows.kept, np.zeros(len(self.unit), np.int64)
        sizes = np.sum([np.diff(X.indptr)[kept] for X in parts], axis=0)
        starts, slots = np.zeros(len(kept) + 1, start_type), np.empty(sizes.sum(), slot_type)
        for run in tall.runs(sizes):
            marks = []
            for X, has_values in per_part(parts, self.has_values):
                marks.append(tall.take_rows(tall.ones_like(X), kept[run]))
                marks[-1].data = ~has_values.take(marks[-1].indices)
                marks[-1].eliminate_zeros()
            ones = sparse.hstack(marks, "csr") if any(X.nnz for X in marks[1:]) else marks[0]
            slots[starts[run.start] :][: ones.nnz] = ones.indices + FIRST_COLUMN
            starts[run.start : run.stop + 1] = ones.indptr + starts[run.start]
            counts += np.bincount(ones.indices, minlength=len(counts))
        return starts, slots[: starts[-1]], counts

    def _values(self, parts: Parts, dense: Bools) -> Sparse:
        shape = len(self.merged_rows.kept), len(dense)
        if not self.has_values.any():
            return sparse.csr_array(shape)
        dense_columns = np.flatnonzero(dense)
        other_columns = np.flatnonzero(self.has_values & ~dense)
        full = _columns(parts, dense).toarray()
        self.shift[dense] = np.median(full, axis=0)
        scaled = [
            self._scaled(sparse.csr_array(full - self.shift[dense]), dense_columns),
            self._scaled(_columns(parts, self.has_values & ~dense), other_columns),
        ]
        matrix = tall.side_by_side(scaled)
        del scaled
        matrix = matrix[self.merged_rows.kept]
        columns = np.concatenate([dense_columns, other_columns]).astype(matrix.indices.dtype)
        return sparse.csr_array((matrix.data, columns[matrix.indices], matrix.indptr), shape)

    def _scaled(self, part: Sparse, columns: Ints) -> Sparse:
        values = part.data.astype(np.float64, copy=False)
        peak = np.zeros(len(columns))
        np.maximum.at(peak, part.indices, np.abs(values))
        self.unit[columns] = np.where(peak > 0, peak, 1)
        values /= self.unit[columns][part.indices]
        return sparse.csr_array((values, part.indices, part.indptr), part.shape)

    def store(self, coef: Floats, intercept: Floats) -> tuple[Ints, Floats]:
        """The inverse of `restore` for several fits: the columns in use, and the solutions."""
        coef = self.merged_columns.gather(coef)
        columns = np.flatnonzero(coef.any(axis=(0, 2)))
        selected = coef[:, columns]
        solution = np.zeros((len(coef), FIRST_COLUMN + len(columns), coef.shape[2]))
        solution[:, 0] = intercept - self.y_shift + self.shift[columns] @ selected
        if self.problem.family.per_class:
            solution[:, 0] -= solution[:, 0].mean(axis=-1, keepdims=True)
        solution[:, FIRST_COLUMN:] = selected * self.unit[columns, None]
        return columns, solution.swapaxes(1, 2) / self.y_unit

    def restore(self, columns: Ints, solution: Floats) -> tuple[Ints, Floats, Floats]:
        """From fits x K x slots: the columns in use, their coefficients, and the intercepts."""
        solution = np.swapaxes(solution, -1, -2)
        selected = solution[..., FIRST_COLUMN:, :] * (self.y_unit / self.unit[columns, None])
        intercept = solution[..., 0, :].astype(np.float64) * self.y_unit
        intercept += self.y_shift - self.shift[columns] @ selected
        if self.problem.family.per_class:
            # Adding one number to every class changes no probability. The lasso leaves that number
            # open too when the classes are even in number; like glmnet, we centre on the median.
            if self.problem.l1_ratio == 1 and self.problem.outputs % 2 == 0:
                selected -= np.median(selected, axis=-1, keepdims=True)
            free = self.penalty_factors[columns] == 0
            selected[..., free, :] -= selected[..., free, :].mean(axis=-1, keepdims=True)
            intercept -= intercept.mean(axis=-1, keepdims=True)
        return *self.merged_columns.spread(columns, selected), intercept


def _holds_values(X: Sparse) -> Bools:
    """Which columns have a cell other than 1."""
    found = np.zeros(X.shape[1], np.bool_)
    for _, block in () if tall.holds_only_ones(X) else tall.blocks(X):
        found[block.indices[block.data != 1]] = True
    return found


def _columns(parts: Parts, chosen: Bools) -> Sparse:
    """A copy, in double precision."""
    return tall.side_by_side(
        [
            sparse.vstack([block[:, own] for _, block in tall.blocks(X)], "csr")
            if own.any()
            else sparse.csr_array((X.shape[0], 0))
            for X, own in per_part(parts, chosen)
        ]
    )
