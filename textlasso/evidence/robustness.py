"""What `--robustness` finds: which words are established however the texts are prepared."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from textlasso.evidence.differences import Differences
from textlasso.evidence.finding import Cells, Entries, Finding, Grid, Section, ShownColumn
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.table import NAMES, Row, Table
from textlasso.support.arrays import Floats
from textlasso.support.english import counted, listing

# A recipe's verdict on a word is one of these times its side's sign, or 0, or NaN if it lacks it.
ESTABLISHED, UNSURE = 1.0, 0.5


@dataclass(frozen=True)
class RecipeRun:
    """The options that repeat it, and what it found."""

    recipe: str  # how it differs from the fitted one
    stemmer: str
    stop_words: int  # the size of its list
    min_docs: int
    term_weighting: str
    vocabulary: int
    selected: int
    established: int


def verdicts_of(fitted: FittedWords, differences: Differences) -> Floats:
    """Terms x predictors. A word is unsure if it is selected or differs clearly, but not both."""
    signs = np.sign(fitted.coef)
    is_clear = (differences.q <= differences.fdr) & fitted.beats_chance
    leanings = np.where(is_clear, np.sign(differences.contrast.estimate), signs)
    return np.asarray(leanings * np.where(differences.established, ESTABLISHED, UNSURE))


@dataclass(frozen=True, eq=False)
class Robustness(Finding):
    runs: tuple[RecipeRun, ...]  # the fitted recipe first
    choices: tuple[str, ...]  # what the recipes vary
    shares: Floats  # terms x predictors
    listed: Table  # the selected words, the established ones first
    verdicts: Floats  # those words x recipes
    sides: tuple[str, str]  # of a negative and a positive verdict

    def columns(self, cells: Cells) -> dict[str, Any]:
        return {"robustness": self.shares[cells]}

    def shown(self, rows: Sequence[Row]) -> list[ShownColumn]:
        return [ShownColumn.of("robustness", "{:.2f}".format, at_a_glance=True)]

    def key(self, rows: Sequence[Row]) -> Entries:
        return [("robustness", f"share of {len(self.runs)} recipes that establish it on that side")]

    def lede(self, terms: Table) -> list[str]:
        return self._tally

    def methods(self) -> list[str]:
        return [
            f"We repeated the analysis under all {len(self.runs)} combinations of "
            f"{listing(self.choices)}, matching terms by their spellings.",
            "A term’s robustness is the share of these recipes that established it with the same "
            "sign; a recipe whose vocabulary lacks the term counts against it.",
            self._range,
            *self._tally,
        ]

    def tables(self) -> dict[str, Table]:
        words, recipes = np.indices(self.verdicts.shape).reshape(2, -1)
        names = {name: self.listed[name][words] for name in NAMES}
        settings = {
            name: np.array([getattr(run, name) for run in self.runs])[recipes]
            for name in (each.name for each in fields(RecipeRun))
            if name not in ("vocabulary", "selected", "established")
        }
        agreement = self._agreement.ravel()
        verdicts = np.select(
            [np.isnan(agreement), *(agreement == v for v in (ESTABLISHED, UNSURE, -ESTABLISHED))],
            ["absent", "established", "unsure", "reversed"],
            "not found",
        )
        return {"robustness": Table(names | settings | {"verdict": verdicts})}

    def sections(self) -> list[Section]:
        title = "Does it survive other preprocessing?"
        sentences = [f"The recipes vary {listing(self.choices)}.", self._range, *self._tally]
        if not self.listed:
            return [Section("robustness", title, " ".join(sentences))]
        agreement, (negative, positive) = self._agreement, self.sides
        counts = np.column_stack(
            [
                (agreement == ESTABLISHED).sum(axis=1),
                (agreement == UNSURE).sum(axis=1),
                np.isnan(agreement).sum(axis=1),
            ]
        )
        words = self.listed["name"].tolist()
        rows = [[word, *map(str, row)] for word, row in zip(words, counts.tolist(), strict=True)]
        sentences.append(
            "The table counts the recipes in which a word is established; is unsure (selected or "
            "clearly different, but not both); or is absent (a stop word there, or too rare), and "
            "so cannot be established."
        )
        legend = {
            ESTABLISHED: f"established, {positive}",
            UNSURE: f"unsure, {positive}",
            0.0: "not found",
            -UNSURE: f"unsure, {negative}",
            -ESTABLISHED: f"established, {negative}",
            np.nan: "blank: a stop word, or too rare",
        }
        grid = Grid(words, [run.recipe for run in self.runs], self.verdicts, legend)
        headings = "word", "established", "unsure", "absent"
        return [Section("robustness", title, " ".join(sentences), headings, rows, grid)]

    def to_dict(self) -> dict[str, Any]:
        return {"recipes": list(map(asdict, self.runs))}

    @property
    def _agreement(self) -> Floats:
        """The verdicts, positive where they are on the fitted side."""
        return np.asarray(self.verdicts * self.listed["sign"][:, None])

    @property
    def _range(self) -> str:
        fewest, most = (pick(run.established for run in self.runs) for pick in (min, max))
        if not most:
            return f"None of the {len(self.runs)} recipes establishes a word."
        span = f"from {fewest:,} to " * (fewest < most) + counted(most, "word")
        return f"The {len(self.runs)} recipes establish {span} each."

    @property
    def _tally(self) -> list[str]:
        established = self.listed.take(self.listed["established"])
        if not established:
            return []
        terms, term = np.unique(established["term"], return_inverse=True)
        best = np.zeros(len(terms))
        np.maximum.at(best, term, established["robustness"])
        return [
            f"Of {counted(len(best), 'established word')}, {(best == 1).sum():,} stood in every "
            f"recipe, and {(best >= 0.5).sum():,} in at least half of the recipes."
        ]


def find_robustness(
    fitted: FittedWords,
    differences: Differences,
    runs: Sequence[RecipeRun],
    verdicts: Floats,
    choices: Sequence[str],
) -> Robustness:
    """`verdicts` is the fitted terms x predictors x recipes."""
    signs = np.sign(np.where(fitted.coef == 0, differences.contrast.estimate, fitted.coef))
    shares = (verdicts * signs[..., None] == ESTABLISHED).mean(axis=-1)
    order = np.argsort(~differences.established[fitted.selected], kind="stable")
    cells = fitted.selected[0][order], fitted.selected[1][order]
    listed = fitted.named(cells, signs[cells]).assign(
        sign=signs[cells], established=differences.established[cells], robustness=shares[cells]
    )
    outcome, names = fitted.outcome, listed["word"]
    sides = outcome.side(0, -1), outcome.side(0, 1)
    if outcome.family.per_class:
        names = names + " (" + listed["class"] + ")"
        sides = "against the class", "for the class"
    listed = listed.assign(name=names)
    return Robustness(tuple(runs), tuple(choices), shares, listed, verdicts[cells], sides)
