"""A table of words. It becomes a DataFrame only when asked, as pandas is slow to import."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from textlasso.support.arrays import Bools, Ints

if TYPE_CHECKING:
    import pandas as pd

Row = dict[Any, Any]
Column = NDArray[Any]
NAMES = ("term", "word", "class")


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Column]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def assign(self, **columns: Column) -> Table:
        return Table(self.columns | columns)

    def take(self, rows: Ints | Bools) -> Table:
        return Table({name: column[rows] for name, column in self.columns.items()})

    def count_terms(self, having: str | None = None) -> int:
        """The distinct terms, of all rows or of those in which this column is true."""
        return len(set(self["term"][self[having]] if having else self["term"]))

    def rows(self) -> list[Row]:
        cells = (column.tolist() for column in self.columns.values())
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*cells, strict=True)]

    @cached_property
    def frame(self) -> pd.DataFrame:
        import pandas as pd

        # An empty column gives pandas nothing to tell its type by.
        return pd.DataFrame(self.columns).astype({n: str for n in NAMES if n in self.columns})


def objects(values: Collection[Any]) -> Column:
    """A column of texts, dicts or lists, each left as it is."""
    return np.fromiter(values, object, len(values))
