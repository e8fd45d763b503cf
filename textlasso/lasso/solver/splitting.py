"""Deals the matrix into the working set and the rest."""

import numpy as np

from textlasso.lasso.solver.rows import FIRST_COLUMN, Rows, split_columns
from textlasso.support.arrays import Ints


class Splitter:
    """Holds one split at a time. The counts are each column's ones and its other values."""

    def __init__(self, rows: Rows, one_counts: Ints, value_counts: Ints) -> None:
        self._rows, self._one_counts, self._value_counts = rows, one_counts, value_counts
        self._padding = 3 * len(rows.one_starts) + 1
        self._starts = np.zeros((4, len(rows.one_starts)), rows.one_starts.dtype)
        self._ones = np.empty(one_counts.sum() + 2 * self._padding, rows.one_slots.dtype)
        self._slots = np.empty(value_counts.sum() + 2, rows.one_slots.dtype)
        self._values = np.empty(len(self._slots), rows.values.dtype)
        self._columns: Ints | None = None

    def split(self, columns: Ints) -> tuple[Rows, Rows]:
        """The matrix of `columns`, renumbered in that order, and the matrix of all the others."""
        if columns is not self._columns:
            self._columns, self._halves = columns, self._split(columns)
        return self._halves

    def _split(self, columns: Ints) -> tuple[Rows, Rows]:
        starts = self._starts
        new_slots = np.zeros(FIRST_COLUMN + len(self._one_counts), self._rows.one_slots.dtype)
        new_slots[FIRST_COLUMN + columns] = FIRST_COLUMN + np.arange(len(columns))
        a = self._one_counts[columns].sum() + self._padding
        b = self._value_counts[columns].sum() + 1
        inside = Rows(starts[0], self._ones[:a], starts[1], self._slots[:b], self._values[:b])
        outside = Rows(starts[2], self._ones[a:], starts[3], self._slots[b:], self._values[b:])
        split_columns(self._rows, new_slots, inside, outside)
        return inside, outside
