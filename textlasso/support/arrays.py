"""Type names and index arithmetic shared by every numeric stage."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any  # a scipy.sparse array; scipy ships no types


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The positions of runs with these starts and sizes, laid end to end."""
    shifts = starts - np.cumsum(sizes, dtype=np.int64) + sizes
    return np.repeat(shifts, sizes) + np.arange(int(sizes.sum()))
