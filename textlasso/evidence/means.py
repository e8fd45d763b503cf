"""Each side's mean of a term, where the differences are in amounts and not in shares.

Nearly every long document holds "on", so the shares of documents that hold it explain nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textlasso.evidence.finding import Cells, Entries, Finding, ShownColumn
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.projection import dense, summing
from textlasso.evidence.table import Row
from textlasso.options import AS_GIVEN
from textlasso.support import tall
from textlasso.support.arrays import Floats

# The weightings that are compared as they are: a heading, and what stands under it.
_AMOUNTS = {"rate": ("rate", "mean uses per thousand words"), AS_GIVEN: ("mean", "of the column")}


@dataclass(frozen=True, eq=False)
class Means(Finding):
    """Nothing is held fixed here, so a coefficient that runs against these is marked."""

    classes: tuple[str, ...]  # ("all",) for a numeric outcome
    own: Floats  # classes x terms
    others: Floats | None  # the same among all the other classes, if there are three or more
    heading: str
    meaning: str

    def columns(self, cells: Cells) -> dict[str, Any]:
        term, predictor = cells
        pairs = zip(self.classes, self.own, strict=True)
        columns = {f"mean_{name}": means[term] for name, means in pairs}
        if self.others is not None:
            columns["other_mean"] = self.others[predictor, term]
        return columns

    def shown(self, rows: Sequence[Row]) -> list[ShownColumn]:
        values: dict[str, Callable[[Row], float]]
        if self.others is not None:
            values = {"this": lambda row: row[f"mean_{row['class']}"], "other": _of("other_mean")}
        elif len(self.classes) == 2:
            values = {name: _of(f"mean_{name}") for name in self.classes}
        else:
            values = {"": _of("mean_all")}
        return [self._column(whose, value) for whose, value in values.items()]

    def key(self, rows: Sequence[Row]) -> Entries:
        whose = "all documents" if len(self.classes) == 1 else "each side's documents"
        return [(self.heading, f"{self.meaning} in {whose}, with nothing held fixed")]

    def _column(self, whose: str, value: Callable[[Row], float]) -> ShownColumn:
        heading = f"{whose} {self.heading}".strip()
        return ShownColumn(
            "mean", heading, value, lambda row: _amount(value(row)), at_a_glance=True
        )


def _of(name: str) -> Callable[[Row], float]:
    return lambda row: row[name]


def _amount(value: float) -> str:
    if value and not 0.1 <= abs(value) < 1e9:
        return f"{value:#.2g}"
    return f"{value:,.{2 if abs(value) < 100 else 0}f}"


def find_means(fitted: FittedWords) -> Means | None:
    if (wording := _AMOUNTS.get(fitted.options.term_weighting)) is None:
        return None
    outcome = fitted.outcome
    sums = dense(tall.row_sums(summing(fitted.weights, outcome.strata), fitted.design.word_matrix))
    sizes = np.bincount(outcome.strata, fitted.weights)[:, None]
    others = None
    if outcome.family.per_class:
        others = (sums.sum(axis=0) - sums) / (sizes.sum() - sizes)
    return Means(tuple(outcome.sizes), sums / sizes, others, *wording)
