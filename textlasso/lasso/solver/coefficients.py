"""The fits along a path, which store only the columns that they use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from textlasso.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Path:
    """Fits at each lambda, on the columns' own scale. K = 1 unless the family is multinomial."""

    lambdas: Floats
    width: int  # the number of columns
    used: Ints  # in order; every other column is zero at every lambda
    used_coef: Floats  # lambdas x used columns x K
    intercept: Floats  # lambdas x K
    violation: Floats  # the worst violation of the optimality conditions, on standardised columns

    @cached_property
    def coef(self) -> Floats:
        """Lambdas x columns x K. With a million columns, prefer `at` or `used_coef`."""
        return widen(self.used_coef, self.used, self.width)

    def at(self, index: int | Ints) -> Floats:
        """`coef[index]`, without making the rest."""
        return widen(self.used_coef[index], self.used, self.width)

    def first_columns(self, count: int) -> "Path":
        """The same fits, showing only those columns' coefficients."""
        end = np.searchsorted(self.used, count)
        return replace(self, width=count, used=self.used[:end], used_coef=self.used_coef[:, :end])


def widen(coef: Floats, columns: Ints, width: int) -> Floats:
    """From ... x `columns` x K to ... x `width` x K, with zeros for the other columns."""
    wide = np.zeros((*coef.shape[:-2], width, coef.shape[-1]))
    wide[..., columns, :] = coef
    return wide
