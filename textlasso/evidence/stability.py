"""Complementary-pairs stability selection (Shah and Samworth 2013)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from textlasso.evidence.finding import Cells, Entries, Finding, Mark, ShownColumn
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.resampling import draw_folds
from textlasso.evidence.table import Row, Table, objects
from textlasso.evidence.usage import distinct_groups, dropped_in_favour
from textlasso.lasso import Problem, fit_subsets
from textlasso.support import progress
from textlasso.support.arrays import Bools, Floats, Ints
from textlasso.support.english import counted
from textlasso.support.parallel import Workers

PAIRS = 50
PAIRS_A_TASK = 4
THRESHOLD = 0.75
# With at most q of p words selected in a half, and unimodal selection frequencies, the expected
# number of falsely stable words is at most q^2 / (p * UNIMODAL_FACTOR).
UNIMODAL_FACTOR = 2 * (2 * THRESHOLD - 1 - 1 / (2 * PAIRS))
FALSE_SHARE = 0.05
HALF_SAMPLE_LAMBDAS = 20

# Subsets x documents -> for each, the coefficients as lambda falls (lambdas x words x predictors).
FitPaths = Callable[[Bools], list[Floats]]


@dataclass(frozen=True)
class StabilityRule:
    """A word is stable if at least `threshold` of the half-samples select it."""

    half_samples: int
    words_per_half: int
    threshold: float
    expected_false: float  # the bound on the expected number of falsely stable words


@dataclass(frozen=True, eq=False)
class Stability(Finding):
    """How far the list depends on the documents that happen to be in the corpus."""

    rule: StabilityRule
    frequencies: Floats  # terms x predictors
    groups: Ints  # how many use each term
    group_column: str | None
    rivals: dict[tuple[int, int], list[dict[str, Any]]]  # of each selected term and predictor

    def columns(self, cells: Cells) -> dict[str, Any]:
        pairs = zip(*(part.tolist() for part in cells), strict=True)
        return {
            "stability": self.frequencies[cells],
            "stable": self.frequencies[cells] >= self.rule.threshold,
            "groups": self.groups[cells[0]],
            "correlated": objects([self.rivals.get(pair, []) for pair in pairs]),
        }

    def shown(self, rows: Sequence[Row]) -> list[ShownColumn]:
        groups = (
            [ShownColumn.of("groups", "{:,}".format, in_paper=False)] if self.group_column else []
        )
        return [ShownColumn.of("stability", "{:.2f}".format), *groups]

    def marks(self) -> list[Mark]:
        return [Mark("s", "stable", self._bound, lambda row: row["stable"])]

    def flat(self, table: Table) -> Table:
        if "correlated" not in table.columns:
            return table
        table = table.assign(correlated=objects([*map(correlated_words, table["correlated"])]))
        unwanted = () if self.group_column else ("groups",)
        return Table({name: table[name] for name in table.columns if name not in unwanted})

    def remarks(self, row: Row) -> Entries:
        rivals = correlated_words(row["correlated"])
        return [("Correlated words that were dropped", rivals)] if rivals else []

    def key(self, rows: Sequence[Row]) -> Entries:
        entries = [
            ("stability", f"share of {self.rule.half_samples:,} half-samples that select the word"),
        ]
        if self.group_column:
            entries.append(("groups", f"distinct values of {self.group_column} that use the word"))
        return entries

    def lede(self, terms: Table) -> list[str]:
        stable = terms.count_terms(having="stable")
        return [f"{counted(stable, 'selected word')} proved stable over half-samples."]

    def methods(self) -> list[str]:
        return [
            "For complementary-pairs stability selection (Shah and Samworth 2013) we refitted on "
            f"{self.rule.half_samples:,} half-samples, each selecting at most "
            f"{counted(self.rule.words_per_half, 'term')}. A word is called stable if it was "
            f"{self._bound}."
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"stability": asdict(self.rule)}

    @property
    def _bound(self) -> str:
        return (
            f"selected in at least {self.rule.threshold:.0%} of the half-samples; the expected "
            f"number of falsely stable words is at most {self.rule.expected_false:.2g}"
        )


def correlated_words(rivals: Sequence[dict[str, Any]]) -> str:
    return ", ".join(f"{other['word']} ({other['correlation']:.2f})" for other in rivals)


def find_stability(fitted: FittedWords) -> Stability | None:
    options, design = fitted.options, fitted.design
    if not options.validate:
        return None
    rule = stability_rule(fitted.coef.size, int(np.count_nonzero(fitted.coef)))
    halves = draw_folds(fitted.outcome, fitted.blocks, 2, PAIRS, options.seed)
    lambdas = _half_sample_lambdas(fitted, rule.words_per_half)
    half_paths = partial(_word_paths, fitted.problem, lambdas, design.words)
    frequencies = selection_frequencies(half_paths, halves, rule, options.make(Workers))
    groups = np.arange(len(fitted.blocks)) if fitted.groups is None else fitted.groups
    users = distinct_groups(design.word_matrix, groups)
    return Stability(rule, frequencies, users, fitted.group_column, _rivals(fitted))


def _rivals(fitted: FittedWords) -> dict[tuple[int, int], list[dict[str, Any]]]:
    words = fitted.design.word_matrix
    return {
        (term, predictor): [
            {"term": fitted.terms[other], "word": fitted.words[other], "correlation": r}
            for other, r in others
        ]
        for predictor, target in enumerate(fitted.outcome.targets.T)
        for term, others in dropped_in_favour(words, fitted.coef[:, predictor], target).items()
    }


def _half_sample_lambdas(fitted: FittedWords, words: int) -> Floats:
    """A short grid that ends a little after the full data has selected this many words."""
    lambdas, path = fitted.path.lambdas, fitted.path.first_columns(fitted.design.width).used_coef
    enough = np.flatnonzero(np.count_nonzero(path, axis=(1, 2)) >= words)
    end = lambdas[enough[0] if len(enough) else -1]
    return np.geomspace(min(1.2 * lambdas[0], 4 * end), 0.9 * end, HALF_SAMPLE_LAMBDAS)


def _word_paths(problem: Problem, lambdas: Floats, words: slice, subsets: Bools) -> list[Floats]:
    return [path.coef[:, words] for path in fit_subsets(problem, subsets, lambdas, jobs=1)]


def stability_rule(candidates: int, listed: int) -> StabilityRule:
    """Allow one false word, or 5% of a long list, and let each half select what that permits."""
    allowed = max(1, math.floor(FALSE_SHARE * listed))
    words = math.floor(math.sqrt(allowed * candidates * UNIMODAL_FACTOR))
    words = max(1, min(words, candidates // 2))  # the bound needs q/p of at most a half
    bound = math.ceil(100 * words**2 / (candidates * UNIMODAL_FACTOR)) / 100
    return StabilityRule(2 * PAIRS, words, THRESHOLD, bound)


def selection_frequencies(
    fit_paths: FitPaths, halves: Ints, rule: StabilityRule, workers: Workers
) -> Floats:
    """The share of half-samples that select each word. `halves` is pairs x documents, 0 or 1."""
    tasks = np.array_split(halves, math.ceil(len(halves) / PAIRS_A_TASK))
    progress.report("Refitting on half-samples", 0, len(tasks))
    counts = []
    for count in workers.map(partial(_count_selections, fit_paths, rule.words_per_half), tasks):
        counts.append(count)
        progress.report("Refitting on half-samples", len(counts), len(tasks))
    return np.asarray(np.sum(counts, axis=0) / (2 * len(halves)))


def _count_selections(fit_paths: FitPaths, most: int, halves: Ints) -> Ints:
    with progress.listening(None):
        paths = fit_paths(np.concatenate([halves == 0, halves == 1]))
    return np.asarray(sum(_first_words(path, most) for path in paths))


def _first_words(path: Floats, most: int) -> Ints:
    """Marks the `most` words that enter first; of those that enter together, the larger."""
    size = np.abs(path.reshape(len(path), -1))
    entered = np.flatnonzero(size.any(axis=0))
    step = (size[:, entered] > 0).argmax(axis=0)
    first = entered[np.lexsort((-size[step, entered], step))[:most]]
    return np.bincount(first, minlength=size.shape[1]).reshape(path.shape[1:])
