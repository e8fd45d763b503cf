"""The geometry of the report's opening chart, of differences with their intervals.

It is drawn in HTML, so that it reflows on a phone, its words can be clicked, and the reader's own
fonts show any script.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from textlasso.evidence.table import Row
from textlasso.report.words import WordList

ENDS = ("difference_lower", "difference", "difference_upper")


@dataclass(frozen=True)
class Panel:
    """One list on an axis from `low` to `high`."""

    words: WordList
    rows: list[Row]
    count: int  # of the words that it could have shown
    low: float
    high: float

    @property
    def is_cut(self) -> bool:
        return self.count > len(self.rows)

    def at(self, value: float) -> str:
        return f"{100 * (value - self.low) / (self.high - self.low):.2f}%"

    def span(self, one: float, other: float) -> str:
        """CSS that stretches a box between two values."""
        return f"left:{self.at(min(one, other))};width:{self.at(self.low + abs(one - other))}"

    @property
    def ticks(self) -> list[float]:
        return round_values(self.low, self.high)


def round_values(low: float, high: float) -> list[float]:
    """Five at the most."""
    least = (high - low) / 4.5 or 1
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 2.5, 5, 10) if unit * factor >= least)
    return [step * number for number in range(math.ceil(low / step), math.floor(high / step) + 1)]


def panels(lists: list[WordList], verdicts: Sequence[str]) -> list[Panel]:
    """A panel for each list, all on one scale, which is mirrored where words lean the other way."""
    rows = [
        sorted(
            (row for row in words.rows(*verdicts) if all(math.isfinite(row[end]) for end in ENDS)),
            key=lambda row: -abs(row["difference"]),
        )
        for words in lists
    ]
    pairs = list(zip(lists, rows, strict=True))
    values = [words.sign * row[end] for words, own in pairs for row in own for end in ENDS]
    if not any(values):
        return []
    low, high = 1.04 * min(0, *values), 1.04 * max(0, *values)
    return [
        Panel(
            words, own, words.count(*verdicts), *((low, high) if words.sign > 0 else (-high, -low))
        )
        for words, own in pairs
        if own or len(lists) == 2
    ]
