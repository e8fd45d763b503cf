"""The small records that a result is made of."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from textlasso.evidence.table import Table
from textlasso.support.arrays import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Accounting:
    """What became of every row: `read` is `used` plus all the skipped rows."""

    read: int
    used: int
    skipped: dict[str, Ints]  # reason -> row numbers
    places: dict[int, str] = field(default_factory=dict)  # their files, for a folder or shards


@dataclass(frozen=True)
class Grouping:
    column: str
    count: int
    automatic: bool


@dataclass(frozen=True)
class Curve:
    """The cross-validation curve, and the coefficient paths of the terms that ever enter."""

    lambdas: Floats
    loss: Floats
    se: Floats
    names: tuple[str, ...]  # readable spellings; "word (class)" with 3 or more classes
    coef_path: Floats  # lambdas x names
    folds: int
    repeats: int


@dataclass(frozen=True, eq=False)
class DroppedWords:
    """Words that the lasso dropped, but that a finding vouches for."""

    title: str
    table: Table  # the columns of the selected words, and the finding's signed `leaning`

    @property
    def terms(self) -> "pd.DataFrame":
        return self.table.frame


@dataclass(frozen=True, eq=False)
class Usage:
    """How much each class uses every term of the vocabulary."""

    words: tuple[str, ...]  # the commonest spelling of each term
    use: Floats  # classes x terms: shares of documents, or means
    sizes: Floats  # each class's documents, or their weight
    is_means: bool  # of rates, or of the user's own columns


@dataclass(frozen=True)
class Provenance:
    source: str
    sha256: str
    versions: dict[str, str]
    inputs: tuple[Path, ...] = ()  # never saved, and never written over
