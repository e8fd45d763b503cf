"""What an analysis of evidence returns. The outputs loop over findings, and name none of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from textlasso.evidence.table import Row, Table
from textlasso.support.arrays import Floats, Ints

Entries = list[tuple[str, str]]  # names, each with a short text
Cells = tuple[Ints, Ints]  # terms, and the linear predictor of each


@dataclass(frozen=True)
class ShownColumn:
    """A column of numbers: `value` sorts, and `text` is what people read."""

    key: str
    heading: str
    value: Callable[[Row], float]
    text: Callable[[Row], str]
    in_paper: bool = True  # a printed page has no room for all
    at_a_glance: bool = False  # and a terminal for fewer still, without --details

    @classmethod
    def of(cls, name: str, show: Callable[[Any], str], **places: bool) -> Self:
        """Shows the table's column of this name as it is."""
        return cls(name, name, lambda row: row[name], lambda row: show(row[name]), **places)


@dataclass(frozen=True)
class Mark:
    """A finding's verdict on a word: by name where there is room, and else by its sign."""

    sign: str  # one character
    name: str
    meaning: str
    holds: Callable[[Row], bool]
    is_warning: bool = False


@dataclass(frozen=True)
class Spread:
    """An interval on the scale of the coefficients, which figures draw over them."""

    legend: str
    columns: tuple[str, str, str]  # of its lower end, its middle and its upper end


@dataclass(frozen=True, eq=False)
class Aside:
    """Words that the lasso dropped, but that a finding vouches for."""

    title: str
    cells: Cells  # the most telling first
    leanings: Floats  # terms x predictors: the sign gives a word its side


@dataclass(frozen=True, eq=False)
class Lines:
    """A small plot for each word: its estimate and interval at each level."""

    levels: Sequence[str]
    words: Sequence[str]
    estimate: Floats  # words x levels, like the two ends
    lower: Floats
    upper: Floats
    unit: str
    is_ordered: bool  # the levels are periods, which a line may join


@dataclass(frozen=True, eq=False)
class Grid:
    """A cell for each word and column: +1 or -1 for a side, half of that if unsure, or 0."""

    words: Sequence[str]
    columns: Sequence[str]
    cells: Floats
    legend: dict[float, str]


@dataclass(frozen=True, eq=False)
class Traces:
    """A plot for each name, of its draws: chains x draws."""

    draws: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Section:
    """A verdict in a few sentences, with a small table as people read it, and a figure."""

    name: str  # of its figure's and its table's files
    title: str
    text: str
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()  # the most telling first; only the first cell is text
    figure: Lines | Grid | Traces | None = None


class Finding:
    """Every part is optional. A finding holds numbers and words, and no post."""

    def columns(self, cells: Cells) -> dict[str, Any]:
        """What it adds to the table of these words, selected or not, and so to terms.csv."""
        return {}

    def shown(self, rows: Sequence[Row]) -> list[ShownColumn]:
        """How people see those columns, with as many decimals as `rows` need."""
        return []

    def marks(self) -> list[Mark]:
        return []

    def spread(self) -> Spread | None:
        return None

    def flat(self, table: Table) -> Table:
        """A table of words as a spreadsheet should have its columns, one value in each cell."""
        return table

    def remarks(self, row: Row) -> Entries:
        """What there is to say about one word, beyond its columns."""
        return []

    def key(self, rows: Sequence[Row]) -> Entries:
        """What its columns mean."""
        return []

    def aside(self) -> Aside | None:
        return None

    def lede(self, terms: Table) -> list[str]:
        """Its verdict on the list, in a sentence."""
        return []

    def facts(self) -> Entries:
        """Its lines among the facts of the fit."""
        return []

    def notes(self) -> list[str]:
        return []

    def methods(self) -> list[str]:
        """Its sentences of the methods paragraph."""
        return []

    def tables(self) -> dict[str, Table]:
        """Tables of its own, for the JSON and as CSV files of these names."""
        return {}

    def sections(self) -> list[Section]:
        """What it has to show beside the list of words."""
        return []

    def diagnostics(self) -> list[Section]:
        """Sections on whether its computation can be trusted, for the page and `--details`."""
        return []

    def to_dict(self) -> dict[str, Any]:
        """Its other keys of the JSON."""
        return {}


def direction(row: Row) -> float:
    """The signed size of a word: its coefficient, or its aside's estimate if it was dropped."""
    return float(row["coef"] or row["leaning"])
