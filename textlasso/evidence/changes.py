"""What `--by` finds: each word's difference within each level, and whether it changes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textlasso.evidence.contrasts import Contrast
from textlasso.evidence.differences import (
    Measure,
    compared_columns,
    contrast_of,
    difference_columns,
    measure_of,
)
from textlasso.evidence.finding import Cells, Finding, Lines, Mark, Section
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.interactions import sides_change, slopes_change
from textlasso.evidence.table import Table, objects
from textlasso.evidence.tails import q_values
from textlasso.evidence.usage import documents_using
from textlasso.support.arrays import Floats, Ints, Sparse
from textlasso.support.english import counted
from textlasso.support.formatting import p_value
from textlasso.variables.controls import log_length
from textlasso.variables.levels import FEWEST_DOCUMENTS, Levels

MOST_PLOTTED = 12
# Where log lengths vary less, a post is longer mainly by the very words that are being tested.
LEAST_LENGTH_SPREAD = 0.2
MOST_COLUMNS = 6  # with more levels, the table gives the lowest and the highest


@dataclass(frozen=True, eq=False)
class Changes(Finding):
    levels: Levels
    by: Table  # a row for each term, linear predictor and level
    changes: Table  # a row for each term
    changing: list[tuple[str, Contrast]]  # the clearest first, each with its values by level
    fdr: float
    measure: Measure

    def columns(self, cells: Cells) -> dict[str, Any]:
        return {"changes": self.changes["q"][cells[0]] <= self.fdr}

    def marks(self) -> list[Mark]:
        meaning = f"its difference varies with “{self.levels.column}”"
        return [Mark("v", "varies", meaning, lambda row: row["changes"])]

    def notes(self) -> list[str]:
        if not (left_out := int((self.levels.codes < 0).sum())):
            return []
        return [
            f"--by leaves out {counted(left_out, 'document')} whose {self.levels.column!r} is "
            f"blank, or has fewer than {FEWEST_DOCUMENTS} documents."
        ]

    def methods(self) -> list[str]:
        levels, test = self.levels, "each level against the others, joined by Simes’s rule"
        if levels.positions is not None:
            test = "a linear trend"
        return [
            f"We estimated the differences again within {len(levels.names)} levels of "
            f"“{levels.column}”, and tested for each term whether its difference changes ({test}), "
            f"with the same correction over all terms. {self._verdict}"
        ]

    def tables(self) -> dict[str, Table]:
        return {"by": self.by, "changes": self.changes}

    def sections(self) -> list[Section]:
        title, names = f"Does the divide change with “{self.levels.column}”?", self.levels.names
        if not self.changing:
            return [Section("changes", title, self._verdict)]
        words, contrasts = zip(*self.changing, strict=True)
        estimate, lower, upper = (
            np.array([getattr(contrast, part) for contrast in contrasts])
            for part in ("estimate", "lower", "upper")
        )
        shown, headings = estimate, names
        if len(names) > MOST_COLUMNS:
            shown = np.column_stack([np.nanmin(estimate, axis=1), np.nanmax(estimate, axis=1)])
            headings = ("lowest", "highest")
        show, q = self.measure.format(shown.ravel().tolist()), np.sort(self.changes["q"])
        rows = [[word, *map(show, shown[n]), p_value(q[n])] for n, word in enumerate(words)]
        times = self.measure.shown_times
        figure = Lines(
            names,
            words[:MOST_PLOTTED],
            times * estimate[:MOST_PLOTTED],
            times * lower[:MOST_PLOTTED],
            times * upper[:MOST_PLOTTED],
            unit=f"difference {self.measure.meaning}",
            is_ordered=self.levels.positions is not None,
        )
        text = f"{self._verdict} Each cell is the difference {self.measure.meaning}."
        return [Section("changes", title, text, ("word", *headings, "q"), rows, figure)]

    @property
    def _verdict(self) -> str:
        how = "between levels" if self.levels.positions is None else "in a trend"
        if not self.changing:
            return f"No word’s difference changes {how} beyond chance."
        words = counted(len(self.changing), "word")
        return f"The difference changes {how} for {words} (q at most {self.fdr:g})."


def find_changes(fitted: FittedWords) -> Changes | None:
    if (levels := fitted.levels) is None:
        return None
    options, outcome, count = fitted.options, fitted.outcome, len(levels.names)
    words = compared_columns(fitted.design.word_matrix, options.term_weighting)
    members = [np.flatnonzero(levels.codes == code) for code in range(count)]
    # Length may go with one side in one level and the other in the next, and so seem a change in
    # every word. The test allows for that wherever lengths vary, and the table if a level shows it.
    tested = fitted
    if options.length == "auto" and not fitted.held.for_length:
        adjusted = replace(fitted, held=fitted.held.with_length(fitted.lengths))
        if log_length(fitted.lengths).std() >= LEAST_LENGTH_SPREAD:
            tested = adjusted
            is_shown = any(_needs_length(fitted, words, rows) for rows in members)
            fitted = adjusted if is_shown or not outcome.family.has_classes else fitted
    within = Contrast.stack(_within(fitted, words, rows) for rows in members)  # terms x K x levels
    p = _change_p(tested, words, levels, within)
    q = q_values(p)

    term, predictor, level = cells = tuple(np.indices(within.p.shape).reshape(3, -1))
    named = fitted.named((term, predictor), within.estimate[cells])
    names = {"term": named["term"], "word": named["word"], "level": objects(levels.names)[level]}
    by = Table(names | {"class": named["class"]})
    is_tested = ~np.isnan(within.estimate[cells])
    level_q = np.ones(len(by))
    level_q[is_tested] = q_values(within.p[cells][is_tested])
    by = by.assign(**difference_columns(within, cells), p=within.p[cells], q=level_q)

    changing = []
    for j in np.argsort(p, kind="stable")[: np.count_nonzero(q <= options.fdr)].tolist():
        # Of several classes, the one whose difference moves most.
        k = int(np.nan_to_num(within.estimate[j]).std(axis=1).argmax())
        name = fitted.words[j] + f" ({outcome.side(k, 1)})" * outcome.family.per_class
        changing.append((name, within[j, k]))
    changes = Table({"term": objects(fitted.terms), "word": objects(fitted.words), "p": p, "q": q})
    measure = measure_of(outcome, options.term_weighting)
    return Changes(levels, by, changes, changing, options.fdr, measure)


def _needs_length(fitted: FittedWords, words: Sparse, rows: Ints) -> bool:
    data = fitted.outcome.targets[rows], fitted.weights[rows]
    return fitted.held.take(rows).needs_length(fitted.lengths[rows], lambda: words[rows], *data)


def _within(fitted: FittedWords, words: Sparse, rows: Ints) -> Contrast:
    held, outcome = fitted.held.take(rows), fitted.outcome.take(rows)
    return contrast_of(words[rows], held, fitted.weights[rows], outcome)


def _change_p(fitted: FittedWords, words: Sparse, levels: Levels, within: Contrast) -> Floats:
    rows = np.flatnonzero(levels.codes >= 0)
    words, codes, held = words[rows], levels.codes[rows], fitted.held.take(rows)
    positions = None if levels.positions is None else levels.positions[rows]
    if fitted.outcome.family.has_classes:
        weights, targets = fitted.weights[rows], fitted.outcome.targets[rows]
        return sides_change(words, held.controls, weights, held.groups, targets, codes, positions)
    middles = None if positions is None else np.bincount(codes, positions) / np.bincount(codes)
    return slopes_change(within[:, 0], documents_using(words, codes).toarray().T, middles)
