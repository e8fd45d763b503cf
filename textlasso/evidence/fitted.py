"""What every analysis of evidence starts from: the lasso's words, and the data behind them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textlasso.evidence.adjustment import Adjustment
from textlasso.evidence.contrasts import Contrast
from textlasso.evidence.finding import Cells
from textlasso.evidence.table import Table, objects
from textlasso.evidence.usage import documents_using
from textlasso.lasso import Path, Problem
from textlasso.options import Options
from textlasso.support.arrays import Floats, Ints
from textlasso.variables.design_matrix import DesignMatrix
from textlasso.variables.levels import Levels
from textlasso.variables.outcome import Outcome

Spelt = list[tuple[str, int]]  # a term's spellings and their uses, commonest first


@dataclass(frozen=True, eq=False)
class FittedWords:
    terms: tuple[str, ...]
    spell: Callable[[Ints], Iterable[Spelt]]  # for these places in `terms`
    coef: Floats  # terms x predictors, at the chosen lambda
    path: Path
    problem: Problem
    design: DesignMatrix
    outcome: Outcome
    weights: Floats
    lengths: Ints
    held: Adjustment
    contrast: Contrast  # of every term, with `held` fixed
    beats_chance: bool
    blocks: Ints
    groups: Ints | None
    group_column: str | None
    levels: Levels | None  # of `--by`
    options: Options

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The commonest spelling of each term. One with no spelling to show stands for itself."""
        pairs = zip(self.terms, self.spell(np.arange(len(self.terms))), strict=True)
        return tuple(spelt[0][0] if spelt else term for term, spelt in pairs)

    def spellings(self, terms: Sequence[str]) -> dict[str, Spelt]:
        places = {term: place for place, term in enumerate(self.terms)}
        return dict(zip(terms, self.spell(np.array([places[t] for t in terms], int)), strict=True))

    @cached_property
    def shares(self) -> Floats:
        """Classes x terms: the weighted share of each class's documents that hold each term."""
        strata, holding = self.outcome.strata, self.usage
        if np.ptp(self.weights):
            holding = documents_using(self.design.word_matrix, strata, self.weights).toarray()
            return np.asarray(holding / np.bincount(strata, self.weights)[:, None])
        return np.asarray(holding / np.bincount(strata)[:, None])

    @cached_property
    def usage(self) -> Ints:
        """Classes x terms: how many documents of each class hold each term."""
        counts = documents_using(self.design.word_matrix, self.outcome.strata).toarray()
        return np.asarray(counts, dtype=np.int64)

    @property
    def every_cell(self) -> Cells:
        term, predictor = np.indices(self.coef.shape).reshape(2, -1)
        return term, predictor

    @property
    def selected(self) -> Cells:
        """Strongest first."""
        term, predictor = np.nonzero(self.coef)
        order = np.argsort(-np.abs(self.coef[term, predictor]), kind="stable")
        return term[order], predictor[order]

    @cached_property
    def other_shares(self) -> Floats:
        """Like `shares`, among the documents of all the other classes."""
        sizes = np.bincount(self.outcome.strata, self.weights)[:, None]
        holding = self.shares * sizes
        return np.asarray((holding.sum(axis=0) - holding) / (sizes.sum() - sizes))

    def named(self, cells: Cells, signs: Floats) -> Table:
        """The term, word and class of each cell, whose sign gives its side."""
        term, predictor = cells
        sides = [
            [self.outcome.side(k, sign) for sign in (-1, 1)] for k in range(self.coef.shape[1])
        ]
        names = {
            "term": np.array(self.terms, dtype=object)[term],
            "word": np.array(self.words, dtype=object)[term],
            "class": np.array(sides, dtype=object)[predictor, 1 * (signs > 0)],
        }
        return Table(names)

    def table(self, cells: Cells, leanings: Floats | None = None) -> Table:
        """A row for each cell. Where the lasso dropped a word, `leanings` gives its side."""
        term, coef, names = cells[0], self.coef[cells], list(self.outcome.sizes)
        signs = coef if leanings is None else np.where(coef == 0, leanings[cells], coef)
        counts = [dict(zip(names, column, strict=True)) for column in self.usage.T[term].tolist()]
        columns = {"coef": coef, "documents": objects(counts)}
        columns |= {
            f"share_{name}": row[term] for name, row in zip(names, self.shares, strict=True)
        }
        if self.outcome.family.per_class:
            columns["other_share"] = self.other_shares[cells[1], term]
        return self.named(cells, signs).assign(**columns)
