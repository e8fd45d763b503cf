"""Where each term of the vocabulary stands on the map, for the page and for the figure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from textlasso.evidence.table import Table
from textlasso.options import AS_GIVEN
from textlasso.report import wording
from textlasso.report.chart import round_values
from textlasso.report.words import side_title
from textlasso.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from textlasso.results.result import Result

MARGINS = 0.08, 0.04  # rare words crowd the low end, and their labels need room
TICK_GAP = 0.09
ENOUGH_LABELS, MOST_LABELS = 40, 150  # words that are merely selected fill up to the first


class Status(IntEnum):
    OTHER = 0
    SELECTED = 1
    DROPPED = 2
    ESTABLISHED = 3


LEGEND = {
    Status.ESTABLISHED: "established",
    Status.DROPPED: "dropped, with evidence for it",
    Status.SELECTED: "selected, not established",
    Status.OTHER: "other terms",
}


@dataclass(frozen=True, eq=False)
class Axis:
    """Places run from 0 to 1."""

    title: str
    places: Floats
    ticks: list[tuple[float, str]]


@dataclass(frozen=True, eq=False)
class WordMap:
    side: str
    across: Axis
    up: Axis
    level: tuple[float, ...]  # the heights at which the line of no difference starts and ends
    corners: tuple[str, str]  # what it means to stand below that line, and above it
    uses: list[tuple[str, Floats]]  # by whom, and how much
    status: Ints
    differences: Table  # a row for each term
    leans_up: Ints

    @property
    def labelled(self) -> Ints:
        """The terms that deserve a label, the surest first. Those that find no room go without."""
        order = np.lexsort((self.differences["p"], -self.status))
        sure, marked = (
            np.count_nonzero(self.status >= Status.DROPPED),
            np.count_nonzero(self.status),
        )
        return order[: min(max(sure, ENOUGH_LABELS), marked, MOST_LABELS)]


def mapped_sides(result: Result, most: int) -> list[str]:
    """Of many classes, those with the most established words first. Otherwise there is one map."""
    if not result.model_family.per_class:
        return [result.positive or result.sides[1]]
    counts = Counter(result.selected["class"][result.selected["established"]])
    return sorted(result.sides, key=lambda side: -counts[side])[:most]


def is_logarithmic(result: Result) -> bool:
    """The user's own columns may be negative."""
    return result.options.term_weighting != AS_GIVEN


def word_map(result: Result, side: str) -> WordMap:
    """`side` against all the rest. With a numeric label, the difference against the use."""
    usage, own = result.usage, result.sides.index(side)
    differences = wording.differences(result).table
    if result.model_family.per_class:
        differences = differences.take(np.arange(own, len(differences), len(result.sides)))
    estimate = np.nan_to_num(differences["difference"])
    title = wording.unit(result).title + ", weighted" * bool(result.options.weights)
    scale = (
        partial(_log_scale, times=wording.unit(result).times)
        if is_logarithmic(result)
        else _linear_scale
    )

    if result.classes is None:
        uses = [("all documents", usage.use[0])]
        across = scale(usage.use[0]).axis(
            title + " (log scale)" * is_logarithmic(result), usage.use[0]
        )
        heights = _linear_scale(estimate)
        up = heights.axis(wording.difference_axis(result), estimate)
        level = tuple(heights.place(np.zeros(2)).tolist())
        corners = side_title(result, "lower"), side_title(result, "higher")
    else:
        names = [f"“{side_title(result, each)}”" for each in result.sides]
        rest = np.delete(np.arange(len(names)), own)
        other = names[rest[0]] if len(rest) == 1 else "the other classes"
        theirs = np.average(usage.use[rest], axis=0, weights=usage.sizes[rest])
        uses = [(names[own], usage.use[own]), (other, theirs)]
        both = scale(np.concatenate([theirs, usage.use[own]]))
        up, across = (both.axis(f"{title}: {name}", use) for name, use in uses)
        level, corners = (0, 1), (f"more in {other}", f"more in {names[own]}")
    status = _status(result, side)
    return WordMap(side, across, up, level, corners, uses, status, differences, 1 * (estimate > 0))


def _status(result: Result, side: str) -> Ints:
    status, selected = np.zeros(result.vocabulary, np.int64), result.selected
    places = {term: place for place, term in enumerate(result.vocabulary_terms)}
    for table, level in (
        *((aside.table, Status.DROPPED) for aside in result.asides),
        (selected, Status.SELECTED),
        (selected.take(selected["established"]), Status.ESTABLISHED),
    ):
        own = table.take(table["class"] == side) if result.model_family.per_class else table
        status[[places[term] for term in own["term"]]] = level
    return status


@dataclass(frozen=True)
class _Scale:
    place: Callable[[Floats], Floats]
    ticks: dict[float, str]  # values, in the order of their claim to room

    def axis(self, title: str, values: Floats) -> Axis:
        ticks: list[tuple[float, str]] = []
        places = self.place(np.array(list(self.ticks))).tolist()
        for at, name in zip(places, self.ticks.values(), strict=True):
            if 0 <= at <= 1 and all(abs(at - other) > TICK_GAP for other, _ in ticks):
                ticks.append((at, name))
        return Axis(title, self.place(values), sorted(ticks))


def _log_scale(uses: Floats, times: int) -> _Scale:
    """Logarithmic, but for an offset that makes room for a word that one side hardly uses."""
    typical = np.median(uses[uses > 0])
    offset = typical / 3 if uses.min() < typical / 4 else 0.0
    low, high = np.log(uses.min() + offset), np.log(uses.max() + offset)
    ticks = [0.0] * bool(offset) + np.outer([1, 5, 2], 10.0 ** np.arange(-6, 4)).ravel().tolist()
    is_share = times == 100
    return _Scale(
        lambda values: _within(np.log(values + offset), low, high),
        {use: f"{times * use:g}{'%' * is_share}" for use in ticks if use <= 1 or not is_share},
    )


def _linear_scale(values: Floats) -> _Scale:
    low, high = min(values.min(), 0), max(values.max(), 0)
    ticks = {value: f"{value:g}".replace("-", "−") for value in round_values(low, high)}
    return _Scale(partial(_within, low=low, high=high), ticks)


def _within(values: Floats, low: float, high: float) -> Floats:
    return np.asarray(MARGINS[0] + (1 - sum(MARGINS)) * (values - low) / (high - low or 1))
