"""Does one side use a word more, beyond chance? Asked of every term, in every analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textlasso.evidence.adjustment import Adjustment
from textlasso.evidence.contrasts import Comparison, Contrast
from textlasso.evidence.finding import Aside, Cells, Entries, Finding, Mark, ShownColumn
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.table import Row, Table
from textlasso.evidence.tails import word_q_values
from textlasso.evidence.usage import presence
from textlasso.options import AS_GIVEN
from textlasso.support import tall
from textlasso.support.arrays import Bools, Floats, Ints, Sparse
from textlasso.support.english import listing
from textlasso.support.formatting import p_value, signed_format
from textlasso.variables.outcome import Outcome


@dataclass(frozen=True)
class Measure:
    """What a difference is a difference in."""

    meaning: str
    shown_times: float = 1  # shares are stored as fractions, and shown as percentage points

    def format(self, values: Sequence[float]) -> Callable[[float], str]:
        signed = signed_format((self.shown_times * value for value in values), fewest_decimals=1)
        return lambda value: signed(self.shown_times * value)


@dataclass(frozen=True, eq=False)
class Differences(Finding):
    """The arrays are terms x linear predictors."""

    contrast: Contrast
    q: Floats
    established: Bools
    against_shares: Bools
    table: Table  # of the whole vocabulary
    dropped: Cells  # the words that differ clearly, but have no coefficient
    fdr: float
    measure: Measure
    held_fixed: tuple[str, ...]
    by_group: bool
    weighted: bool

    def columns(self, cells: Cells) -> dict[str, Any]:
        return difference_columns(self.contrast, cells) | {
            "q": self.q[cells],
            "established": self.established[cells],
            "against_shares": self.against_shares[cells],
        }

    def shown(self, rows: Sequence[Row]) -> list[ShownColumn]:
        show = self.measure.format([row["difference"] for row in rows])
        return [
            ShownColumn.of("difference", show, at_a_glance=True),
            ShownColumn(
                "difference_interval",
                "95% interval",
                lambda row: row["difference_lower"],
                lambda row: f"[{show(row['difference_lower'])}, {show(row['difference_upper'])}]",
                at_a_glance=True,
            ),
            ShownColumn.of("q", p_value),
        ]

    def marks(self) -> list[Mark]:
        meaning = "its coefficient runs against its raw use"
        return [Mark("!", "contrary", meaning, lambda row: row["against_shares"], is_warning=True)]

    def key(self, rows: Sequence[Row]) -> Entries:
        return [
            ("established", f"selected, and it differs the same way with {self._bar}"),
            ("difference", f"{self.measure.meaning}{self._holding}"),
            ("q", "the lowest false discovery rate at which the difference counts"),
        ]

    def aside(self) -> Aside:
        return Aside("Dropped, but differing clearly", self.dropped, self.contrast.estimate)

    def methods(self) -> list[str]:
        groups = ", clustered by group" * self.by_group
        return [
            f"For every term we estimated by {'weighted ' * self.weighted}least squares the "
            f"difference {self.measure.meaning}{self._holding}, with a robust 95% "
            f"interval{groups}.",
            "P-values came from a score test with a double saddlepoint approximation (Skovgaard "
            f"1987){', scaled by the design effect of the groups' * self.by_group}, and were "
            f"adjusted over all {self.q.size:,} tests (Benjamini and Hochberg 1995)"
            + " and over the terms, taking the larger" * (self.q.shape[1] > 1)
            + ".",
            f"A selected term is called established if its difference has the same sign and "
            f"{self._bar}.",
        ]

    def tables(self) -> dict[str, Table]:
        return {"differences": self.table}

    def to_dict(self) -> dict[str, Any]:
        return {"fdr": self.fdr, "held_fixed": self.held_fixed, "weighted": self.weighted}

    @property
    def _bar(self) -> str:
        return f"q at most {self.fdr:g}"

    @property
    def _holding(self) -> str:
        return f", holding {listing(self.held_fixed)} fixed" if self.held_fixed else ""


def find_differences(fitted: FittedWords) -> Differences:
    options, held, outcome = fitted.options, fitted.held, fitted.outcome
    columns = compared_columns(fitted.design.word_matrix, options.term_weighting)
    contrast = fitted.contrast
    q, signs = word_q_values(contrast.p), np.sign(fitted.coef)
    centred = outcome.targets - np.average(outcome.targets, axis=0, weights=fitted.weights)
    raw = tall.cross(columns, fitted.weights[:, None] * centred)

    cells = fitted.every_cell
    table = fitted.named(cells, contrast.estimate[cells]).assign(
        **difference_columns(contrast, cells), p=contrast.p[cells], q=q[cells]
    )
    # No list may contradict the chance test, which speaks for the whole vocabulary.
    term, predictor = np.nonzero((q <= options.fdr) & (signs == 0) & fitted.beats_chance)
    order = np.argsort(contrast.p[term, predictor], kind="stable")
    return Differences(
        contrast,
        q,
        established=(q <= options.fdr) & (signs * contrast.estimate > 0),
        against_shares=signs * raw < 0,
        table=table,
        dropped=(term[order], predictor[order]),
        fdr=options.fdr,
        measure=measure_of(outcome, options.term_weighting),
        held_fixed=(
            *(f"“{name}”" for name in dict.fromkeys(options.control + options.categorical)),
            *["length"] * held.for_length,
            *[f"“{fitted.group_column}”"] * held.within_groups,
        ),
        by_group=held.groups is not None,
        weighted=options.weights is not None,
    )


def compared_columns(cells: Sparse, weighting: str) -> Sparse:
    """Rates are compared as they are. Counts and tf-idf have no unit that a reader could use."""
    return cells if weighting in ("rate", AS_GIVEN) else presence(cells)


def contrast_of(columns: Sparse, held: Adjustment, weights: Floats, outcome: Outcome) -> Contrast:
    """Words x linear predictors. With three or more classes, each stands against the rest."""
    comparison = Comparison(columns, held.controls, weights, held.groups)
    compare = comparison.between_sides if outcome.family.has_classes else comparison.on_outcome
    contrast = Contrast.stack(map(compare, outcome.targets.T))
    if not (outcome.family.has_classes and (columns.data == 1).all()):
        return contrast
    # Shares differ by at most 1, unless controls carry the estimate itself beyond that.
    limit = np.maximum(np.abs(contrast.estimate), 1)
    lower, upper = np.maximum(contrast.lower, -limit), np.minimum(contrast.upper, limit)
    return Contrast(contrast.estimate, lower, upper, contrast.p)


def difference_columns(contrast: Contrast, cells: tuple[Ints, ...]) -> dict[str, Any]:
    return {
        "difference": contrast.estimate[cells],
        "difference_lower": contrast.lower[cells],
        "difference_upper": contrast.upper[cells],
    }


def measure_of(outcome: Outcome, weighting: str) -> Measure:
    is_rate = weighting == "rate"
    if outcome.classes is None:
        scale = "the outcome" if outcome.shift is None else "the outcome's logarithm"
        if weighting == AS_GIVEN:
            return Measure(f"in {scale} for one unit more of the column")
        if is_rate:
            return Measure(f"in {scale} for one more use per thousand words")
        return Measure(f"in {scale} between documents with and without the word")
    sides = "the class less the rest"
    if outcome.positive is not None:
        sides = f"“{outcome.side(0, 1)}” less “{outcome.side(0, -1)}”"
    if weighting == AS_GIVEN:
        return Measure(f"in the column’s mean, in its own unit, {sides}")
    if is_rate:
        return Measure(f"in uses per thousand words, {sides}")
    return Measure(f"in the share of documents with the word ({sides}, in percentage points)", 100)
