"""Runs the analyses of evidence on a fit."""

from collections.abc import Callable
from dataclasses import replace

from textlasso.evidence.changes import find_changes
from textlasso.evidence.differences import find_differences
from textlasso.evidence.finding import Finding
from textlasso.evidence.fitted import FittedWords, Spelt
from textlasso.evidence.means import find_means
from textlasso.evidence.posterior import find_posterior
from textlasso.evidence.stability import find_stability
from textlasso.options import Options
from textlasso.pipeline.fitting import Tests, WordFit
from textlasso.pipeline.sample import Sample
from textlasso.pipeline.study import Study
from textlasso.support.arrays import Ints
from textlasso.support.parallel import Workers
from textlasso.text import common_spellings

# In the order of their columns. Each returns None unless the options ask for it.
ANALYSES = (find_differences, find_means, find_posterior, find_stability, find_changes)


def assess(
    sample: Sample,
    study: Study,
    fit: WordFit,
    tests: Tests,
    options: Options,
) -> tuple[FittedWords, tuple[Finding, ...]]:
    words = replace(
        fitted_words(study, fit, tests, options),
        group_column=sample.documents.group_column,
        levels=sample.levels(options),
    )
    if options.is_confidential:
        words = replace(words, spell=_common_spellings(sample, study, fit, options))
    findings = (analysis(words) for analysis in ANALYSES)
    return words, (tests.chance, *filter(None, findings))


def fitted_words(study: Study, fit: WordFit, tests: Tests, options: Options) -> FittedWords:
    """All that the numbers give, without the source."""
    return FittedWords(
        terms=fit.vocabulary.terms,
        spell=lambda places: study.counts.written.of_each(fit.vocabulary.columns[places]),
        coef=fit.word_coef,
        path=fit.cv.path,
        problem=fit.problem,
        design=fit.design,
        outcome=study.outcome,
        weights=study.weights,
        lengths=study.counts.lengths,
        held=tests.held,
        contrast=tests.contrast,
        beats_chance=tests.chance.passed,
        blocks=study.blocks,
        groups=study.groups,
        group_column=None,
        levels=None,
        options=options,
    )


def _common_spellings(
    sample: Sample, study: Study, fit: WordFit, options: Options
) -> Callable[[Ints], list[Spelt]]:
    terms, workers = fit.vocabulary.terms, options.make(Workers)
    common = common_spellings(sample.texts(), study.recipe, terms, options.fewest_posts, workers)
    return lambda places: [common[terms[place]] for place in places.tolist()]
