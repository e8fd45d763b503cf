"""The matrix dealt into the working set and the rest, and room for the rows' residuals."""

import numpy as np

from textlasso.lasso.solver.lanes import lane_empty, lane_zeros
from textlasso.lasso.solver.losses import Scratch
from textlasso.lasso.solver.rows import FIRST_COLUMN, Rows, split_columns
from textlasso.lasso.solver.scaling import ScaledProblem
from textlasso.support.arrays import Ints


class Workspace:
    """The memory that one thread needs, whichever fits it works on."""

    def __init__(self, scaled: ScaledProblem) -> None:
        self.scaled = scaled
        rows, outputs = len(scaled.y), scaled.problem.outputs
        self.scratch = Scratch(
            eta=lane_empty(outputs, rows, dtype=scaled.dtype),
            residual=lane_empty(outputs, rows, dtype=scaled.dtype),
            partial=lane_zeros(FIRST_COLUMN + len(scaled.unit), dtype=scaled.dtype),
        )
        self._padding = 3 * rows + 4
        self._starts = np.zeros((4, rows + 1), scaled.rows.one_starts.dtype)
        slot_type = scaled.rows.one_slots.dtype
        self._ones = np.empty(scaled.one_counts.sum() + 2 * self._padding, slot_type)
        self._slots = np.empty(scaled.value_counts.sum() + 2, slot_type)
        self._values = np.empty(len(self._slots), scaled.dtype)
        self.columns: Ints | None = None  # those that it is split by

    def split(self, columns: Ints) -> tuple[Rows, Rows]:
        """The matrix of `columns`, renumbered in that order, and the matrix of all the others."""
        if columns is not self.columns:
            self.columns, self._halves = columns, self._split(columns)
        return self._halves

    def _split(self, columns: Ints) -> tuple[Rows, Rows]:
        scaled, starts = self.scaled, self._starts
        new_slots = np.zeros(FIRST_COLUMN + len(scaled.unit), scaled.rows.one_slots.dtype)
        new_slots[FIRST_COLUMN + columns] = FIRST_COLUMN + np.arange(len(columns))
        a = scaled.one_counts[columns].sum() + self._padding
        b = scaled.value_counts[columns].sum() + 1
        inside = Rows(starts[0], self._ones[:a], starts[1], self._slots[:b], self._values[:b])
        outside = Rows(starts[2], self._ones[a:], starts[3], self._slots[b:], self._values[b:])
        split_columns(scaled.rows, new_slots, inside, outside)
        return inside, outside
