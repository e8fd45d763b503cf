"""Repeats the analysis on the same documents under a small grid of other recipes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, product

import numpy as np
import pandas as pd

from textlasso.evidence.differences import Differences, find_differences
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.robustness import (
    ESTABLISHED,
    RecipeRun,
    Robustness,
    find_robustness,
    verdicts_of,
)
from textlasso.options import Options
from textlasso.pipeline.assessment import fitted_words
from textlasso.pipeline.fitting import WordFit, fit_for_report
from textlasso.pipeline.sample import Sample
from textlasso.pipeline.study import Study
from textlasso.support import progress
from textlasso.support.arrays import Floats, Ints
from textlasso.support.parallel import Workers
from textlasso.text import Recipe, TermCounts, Threshold, count_terms, make_recipe
from textlasso.text.languages import spell
from textlasso.text.threshold import FEWEST_WHEN_LOWERED


@dataclass(frozen=True)
class _Grid:
    """The fitted way of each choice, and then its other, if the language has one."""

    recipes: list[Recipe]
    thresholds: tuple[int, int]  # in documents, so that no other choice moves them
    weightings: tuple[str, str]

    @classmethod
    def around(cls, recipe: Recipe, required: int, options: Options) -> "_Grid":
        stemmers = options.stemmer, "snowball" if recipe.stemmer == "none" else "none"
        stop_lists = options.stop_words, "none" if recipe.stop_words else None
        make = partial(options.make, make_recipe, pretokenized=recipe.pretokenized)
        recipes = (make(stemmer=a, stop_words=b) for a, b in product(stemmers, stop_lists))
        # Lower if possible: a higher threshold says of a rare word only that it is rare.
        half = (required + 1) // 2
        other = half if half >= max(FEWEST_WHEN_LOWERED, options.fewest_posts) else 2 * required
        weighting = options.term_weighting
        weightings = weighting, "rate" if weighting == "presence" else "presence"
        return cls(list(dict.fromkeys(recipes)), (required, other), weightings)

    @property
    def choices(self) -> list[str]:
        varied = {
            "stemming (on or off)": len({recipe.stemmer for recipe in self.recipes}),
            "the stop list (on or off)": len({recipe.stop_words for recipe in self.recipes}),
        }
        return [
            *(choice for choice, ways in varied.items() if ways > 1),
            "the threshold ({:,} or {:,} documents)".format(*self.thresholds),
            "the weighting ({} or {})".format(*self.weightings),
        ]

    def name(self, recipe: Recipe, required: int, weighting: str) -> str:
        own = self.recipes[0]
        changes = {
            "no stems" if recipe.stemmer == "none" else "stems": recipe.stemmer != own.stemmer,
            "stop list" if recipe.stop_words else "all words": recipe.stop_words != own.stop_words,
            f"{required}+": required != self.thresholds[0],
            weighting.replace("presence", "0/1"): weighting != self.weightings[0],
        }
        return ", ".join(name for name, differs in changes.items() if differs) or "as fitted"


@dataclass(frozen=True)
class _Answer:
    """What one recipe says of its own terms."""

    spellings: pd.DataFrame
    verdicts: Floats  # its terms x predictors
    selected: int


def across_recipes(
    sample: Sample, study: Study, fit: WordFit, words: FittedWords, differences: Differences
) -> Robustness:
    options, applied = words.options, fit.vocabulary.threshold
    assert applied is not None
    grid = _Grid.around(study.recipe, applied.required, options)
    settings = list(product(grid.recipes, grid.thresholds, grid.weightings))
    own = _answer(study, fit, words, differences)
    tasks = islice(_studies(grid, sample, study, options), 1, None)
    answers = chain([own], options.make(Workers).map(_analyse, tasks))

    runs, verdicts = [], []
    for (recipe, required, weighting), answer in zip(settings, answers, strict=True):
        verdicts.append(_matched(own, answer))
        runs.append(
            RecipeRun(
                grid.name(recipe, required, weighting),
                recipe.stemmer,
                len(recipe.stop_words),
                required,
                weighting,
                vocabulary=len(answer.verdicts),
                selected=answer.selected,
                established=int((np.abs(answer.verdicts) == ESTABLISHED).any(axis=1).sum()),
            )
        )
        progress.report("Trying other recipes", len(runs), len(settings))
    return find_robustness(words, differences, runs, np.stack(verdicts, axis=-1), grid.choices)


def _studies(
    grid: _Grid, sample: Sample, study: Study, options: Options
) -> Iterator[tuple[Study, Options]]:
    """The texts are read once, and counted once for each way of making terms."""
    texts, workers = list(sample.texts()), options.make(Workers)
    for recipe in grid.recipes:
        with progress.listening(None):
            counts = count_terms(lambda: texts, recipe, workers, min(grid.thresholds), copies=False)
        for required, weighting in product(grid.thresholds, grid.weightings):
            threshold = Threshold(min_docs=required)
            # The recipes already fill the cores, so each of them runs on one.
            yield (
                replace(study, recipe=recipe, counts=counts, threshold=threshold),
                replace(options, term_weighting=weighting, jobs=1),
            )


def _analyse(task: tuple[Study, Options]) -> _Answer:
    study, options = task
    counts = study.counts
    if np.bincount(counts.counts.indices).max(initial=0) < study.threshold.required(study.size):
        nothing = np.zeros((0, study.outcome.targets.shape[1]))
        return _Answer(_spellings(counts, np.zeros(0, np.int64)), nothing, 0)
    with progress.listening(None):
        fit, tests = fit_for_report(study, options)
        words = fitted_words(study, fit, tests, options)
        # No table of this recipe is shown, so its terms can stand for their spellings.
        words = replace(words, spell=lambda places: [[] for _ in places])
        return _answer(study, fit, words, find_differences(words))


def _answer(study: Study, fit: WordFit, words: FittedWords, differences: Differences) -> _Answer:
    spellings = _spellings(study.counts, fit.vocabulary.columns)
    return _Answer(spellings, verdicts_of(words, differences), int(words.coef.any(axis=1).sum()))


def _spellings(counts: TermCounts, columns: Ints) -> pd.DataFrame:
    """A row for each spelling of each of these terms, with its uses."""
    found = counts.written.of_terms(columns)
    written = list(map(spell, found.written.decode()))
    table = pd.DataFrame({"spelling": written, "term": found.term_ids, "uses": found.counts})
    return table.astype({"spelling": object}).groupby(["spelling", "term"]).sum().reset_index()


def _matched(own: _Answer, other: _Answer) -> Floats:
    """The other recipe's verdict on each fitted term, or NaN if it has none of its spellings.

    A stem may be several words there. The surest of them decides, and of those the commonest.
    """
    pairs = own.spellings.merge(other.spellings[["spelling", "term"]], on="spelling")
    pairs = pairs.groupby(["term_x", "term_y"])["uses"].sum().reset_index()
    ours, theirs, uses = pairs.to_numpy(np.int64).T
    matched = np.full(own.verdicts.shape, np.nan)
    for predictor, verdicts in enumerate(other.verdicts[theirs].T):
        order = np.lexsort((-uses, -np.abs(verdicts), ours))
        best = order[np.unique(ours[order], return_index=True)[1]]
        matched[ours[best], predictor] = verdicts[best]
    return matched
