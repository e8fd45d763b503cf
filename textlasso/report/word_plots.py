"""The listed words as plots, a line each: their differences, and their coefficients."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from textlasso.evidence.finding import direction
from textlasso.evidence.table import Row
from textlasso.report import wording, words
from textlasso.report.lettering import letter
from textlasso.report.plots import INK, NEGATIVE, POSITIVE, SIZE, axes_for, legend_above
from textlasso.report.words import ESTABLISHED, SELECTED
from textlasso.support.errors import InputError

if TYPE_CHECKING:
    from textlasso.results.result import Result


@dataclass(frozen=True)
class _Lines:
    """The words and the titles of their lists, each at its height from the top."""

    titles: dict[float, str]
    rows: list[Row]
    heights: list[float]

    @classmethod
    def of(cls, result: Result, top: int) -> _Lines:
        if top < 1:
            raise InputError(f"top is {top!r}. Give the number of words a side, 1 or more.")
        lines, height = cls({}, [], []), 0.0
        for listed in words.word_lists(result, top):
            if rows := listed.rows(ESTABLISHED, SELECTED):
                lines.titles[height] = listed.title
                lines.rows.extend(rows)
                lines.heights.extend(height + 1 + number for number in range(len(rows)))
                height += len(rows) + 1.5
        return lines

    @property
    def size(self) -> tuple[float, float]:
        """In inches."""
        return SIZE[0], 1.3 + 0.19 * max(self.heights, default=1.5)

    @property
    def colours(self) -> list[str]:
        return [POSITIVE if direction(row) > 0 else NEGATIVE for row in self.rows]

    def column(self, name: str) -> Any:
        return np.array([row[name] for row in self.rows])


def plot_words(result: Result, top: int = 15, ax: Axes | None = None) -> Axes:
    """The coefficients of the `top` words of each side, and their posterior if there is one."""
    lines = _Lines.of(result, top)
    ax = axes_for(ax, lines.size)
    _name(ax, result, lines)
    _coefficients(ax, result, lines)
    return ax


def plot_differences(result: Result, top: int = 15, ax: Axes | None = None) -> Axes:
    """The differences of the `top` words of each side, with their 95% intervals."""
    lines = _Lines.of(result, top)
    ax = axes_for(ax, lines.size)
    _name(ax, result, lines)
    _differences(ax, result, lines)
    return ax


def draw_words(figure: Figure, result: Result, top: int) -> None:
    """Both plots side by side, with a key to the marks."""
    lines = _Lines.of(result, top)
    figure.set_size_inches(7.2, lines.size[1])
    if not lines.rows:
        plot_differences(result, top, figure.subplots())
        return
    left, right = map(axes_for, figure.subplots(1, 2))
    _name(left, result, lines)
    _differences(left, result, lines)
    _coefficients(right, result, lines)
    if marks := words.marks(result, *lines.rows):
        key = ",  ".join(f"{mark.sign}: {mark.name}" for mark in marks)
        letter(figure.supxlabel("", fontsize="small"), key, longest=120)


def _name(ax: Axes, result: Result, lines: _Lines) -> None:
    def write(height: float, text: str, **style: Any) -> None:
        # Plain texts draw several times faster than tick labels.
        place = ax.get_yaxis_transform()
        letter(
            ax.text(-0.02, height, "", transform=place, ha="right", va="center", **style), text, 28
        )

    for height, title in lines.titles.items():
        write(height, title, fontweight="bold")
    for height, row in zip(lines.heights, lines.rows, strict=True):
        text = row["word"] + (f" ({signs})" if (signs := words.signs(result, row)) else "")
        write(height, text, fontsize="small", color=INK if row["established"] else "#707070")
    if not lines.rows:
        headline = ax.text(0.5, 0.5, "", ha="center", va="center", transform=ax.transAxes)
        letter(headline, wording.headline(result), longest=80)


def _differences(ax: Axes, result: Result, lines: _Lines) -> None:
    if lines.rows:
        scale = wording.measure(result).shown_times
        lower, middle, upper = (
            scale * lines.column(f"difference{end}") for end in ("_lower", "", "_upper")
        )
        faces = np.where(lines.column("established"), lines.colours, "white")
        ax.hlines(lines.heights, lower, upper, colors=lines.colours, linewidth=1.3)
        ax.scatter(middle, lines.heights, s=22, c=faces, edgecolors=lines.colours, zorder=3)
        legend_above(ax, [_dot(INK), _dot("white")], ["established", "not established"])
    _frame(ax, lines, wording.difference_axis(result), "with its 95% interval")


def _coefficients(ax: Axes, result: Result, lines: _Lines) -> None:
    if lines.rows:
        spread = next(filter(None, (finding.spread() for finding in result.findings)), None)
        bars = [
            [(0, y - 0.36), (coef, y - 0.36), (coef, y + 0.36), (0, y + 0.36)]
            for coef, y in zip(lines.column("coef"), lines.heights, strict=True)
        ]
        alpha = np.where(lines.column("established"), 0.9, 0.4) * (0.45 if spread else 1)
        ax.add_collection(PolyCollection(bars, facecolors=lines.colours, linewidths=0, alpha=alpha))
        if spread:
            lower, middle, upper = map(lines.column, spread.columns)
            ax.hlines(lines.heights, lower, upper, colors=lines.colours, linewidth=1.3)
            ax.scatter(middle, lines.heights, s=14, c=lines.colours, zorder=3)
            legend_above(ax, [_dot(INK)], [spread.legend])
    effect = wording.effect(result)
    _frame(ax, lines, effect[0].upper() + effect[1:], "holding the other words fixed")


def _dot(face: str) -> Line2D:
    return Line2D([], [], color=INK, marker="o", markersize=4.5, markerfacecolor=face)


def _frame(ax: Axes, lines: _Lines, label: str, below: str) -> None:
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    if not lines.rows:
        ax.set_axis_off()
        return
    letter(ax.xaxis.label, label, longest=48)
    ax.xaxis.label.set(text=f"{ax.get_xlabel()}\n{below}", fontsize="small")
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.autoscale_view()
    ax.set_ylim(lines.heights[-1] + 0.8, -0.8)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.grid(axis="x", color="#E8E8E8")
    ax.set_axisbelow(True)
