"""Every decision that looks at the outcome, as one function that validation can repeat."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from textlasso.evidence import length
from textlasso.evidence.adjustment import Adjustment, adjust
from textlasso.evidence.chance import LEVEL, ChanceTest, NullFit, chance_test
from textlasso.evidence.contrasts import Contrast
from textlasso.evidence.differences import compared_columns, contrast_of
from textlasso.evidence.resampling import draw_folds
from textlasso.evidence.tails import word_q_values
from textlasso.lasso import CrossValidation, Problem, cross_validate, default_repeats
from textlasso.options import AS_GIVEN, Options
from textlasso.pipeline.study import Study
from textlasso.support.arrays import Floats, Ints
from textlasso.support.errors import InputError
from textlasso.text import Vocabulary, select_vocabulary
from textlasso.variables.controls import Controls
from textlasso.variables.design_matrix import DesignMatrix
from textlasso.variables.outcome import Outcome
from textlasso.variables.transform import LogScale

MAX_COEFFICIENTS = 2_000_000
# The path only has to tell apart lambdas that differ by 4.5%, so each fit on it may be off by this
# share of lambda. The one that is reported is then refined.
SLACK = 0.01


@dataclass(frozen=True)
class WordFit:
    """A cross-validated path."""

    vocabulary: Vocabulary
    controls: Controls
    design: DesignMatrix
    problem: Problem
    folds: Ints
    cv: CrossValidation
    index: int  # of the chosen lambda
    null: NullFit

    @property
    def controls_separate(self) -> bool:
        return self.problem.family.has_classes and bool(np.abs(self.null.residuals).max() < 0.5)

    @property
    def word_coef(self) -> Floats:
        return self.cv.path.at(self.index)[self.design.words]


@dataclass(frozen=True)
class Tests:
    """Whether the words differ, together and one by one, and what that holds fixed."""

    held: Adjustment
    chance: ChanceTest
    contrast: Contrast


def fit_for_report(study: Study, options: Options) -> tuple[WordFit, Tests]:
    """On all rows, guarded by the chance test, and at the accuracy for reporting."""
    fit = fit_words(study, options)
    if fit.controls_separate and fit.controls.columns:
        raise InputError(
            f"Together, the controls ({', '.join(fit.controls.names[:12])}) separate the classes, "
            "so nothing is left for words to explain. Leave one of them out."
        )
    fit = replace(fit, cv=replace(fit.cv, path=fit.cv.refined_path(fit.index)))
    held = adjustment_for(study, fit.vocabulary, fit.controls, options)
    chance = chance_test(fit.design, fit.null, held, options.seed, options.jobs)
    chance = replace(chance, guards_list=options.lambda_ == "1se")
    if not chance.passed and (fit.controls.columns or held.for_length):
        chance = replace(chance, passes_without_controls=_passes_alone(study, fit, options))
    columns = compared_columns(fit.design.word_matrix, options.term_weighting)
    contrast = contrast_of(columns, held, study.weights, study.outcome)
    # If no word differs, a list that narrowly beats chance holds no word to believe.
    is_too_narrow = chance.is_narrow and not (word_q_values(contrast.p) <= options.fdr).any()
    if chance.guards_list and (not chance.passed or is_too_narrow):
        fit = replace(fit, index=0)
    return fit, Tests(held, chance, contrast)


def adjustment_for(
    study: Study, vocabulary: Vocabulary, controls: Controls, options: Options
) -> Adjustment:
    counts, data = study.counts, (study.outcome.targets, study.weights)
    held = adjust(study.control_matrix, study.groups, *data)
    matters = controls.mean_log_length is not None or (
        options.length == "auto"
        and held.needs_length(
            counts.lengths, partial(vocabulary.counts_in, counts, np.arange(study.size)), *data
        )
    )
    return held.with_length(counts.lengths) if matters else held


def _passes_alone(study: Study, fit: WordFit, options: Options) -> bool:
    """Whether the words would beat chance if nothing were held fixed."""
    targets, weights = study.outcome.targets, study.weights
    means = np.broadcast_to(np.average(targets, axis=0, weights=weights), targets.shape)
    nothing = adjust(study.control_matrix[:, :0], study.groups, targets, weights)
    null = _null_fit(study.outcome, weights, means)
    return chance_test(fit.design, null, nothing, options.seed, options.jobs).p_value <= LEVEL


def _with_length(study: Study, vocabulary: Vocabulary, rows: Ints, options: Options) -> Controls:
    if options.length == "off":
        return study.controls
    lengths, weights = study.counts.lengths[rows], study.weights[rows]
    left = length.net_of(study.control_matrix[rows], study.outcome.targets[rows], weights)

    def predicts(shape: length.Shape) -> bool:
        counts = partial(vocabulary.counts_in, study.counts, rows)
        return length.length_predicts(shape, length.LASSO_LEVEL, lengths, counts, left, weights)

    bends = predicts(length.length_bend)
    if bends or options.length == "on" or predicts(length.length_line):
        return study.controls.with_length(lengths, bends)
    return study.controls


def fit_words(study: Study, options: Options, rows: Ints | None = None) -> WordFit:
    """Learn the vocabulary, the need for a length control, lambda and the words, from `rows`."""
    weighting = "count" if options.term_weighting == AS_GIVEN else options.term_weighting
    vocabulary = select_vocabulary(study.counts, study.threshold, weighting, rows)
    given, outcome, weights = rows, study.outcome, study.weights
    if rows is None:
        rows = np.arange(study.size, dtype=np.int32)
    else:
        outcome, weights = outcome.take(rows), weights[rows]

    _check_size(len(vocabulary.terms), outcome.targets.shape[1])

    controls = _with_length(study, vocabulary, rows, options)
    design = study.design(vocabulary, controls, given)

    problem = Problem(
        design.word_matrix,
        outcome.y,
        outcome.family,
        weights=weights,
        penalty_factors=1.0 * ~design.is_control,
        l1_ratio=options.l1_ratio,
        beside=design.control_matrix,
    )
    entries = (problem.X.nnz + problem.beside.nnz) * problem.outputs
    repeats = options.repeats or default_repeats(len(rows), entries)
    folds = draw_folds(outcome, study.blocks[rows], options.folds, repeats, options.seed)
    fixed = None if isinstance(options.lambda_, str) else options.lambda_
    cv = cross_validate(problem, folds, include=fixed, jobs=options.jobs, slack=SLACK)

    # The path starts from the model without words.
    eta = design.control_matrix @ cv.path.at(0)[design.controls] + cv.path.intercept[0]
    null = _null_fit(outcome, weights, outcome.family.mean(eta))
    fit = WordFit(vocabulary, controls, design, problem, folds, cv, 0, null)
    if fixed is not None:
        return replace(fit, index=int(np.argmin(np.abs(cv.path.lambdas - fixed))))
    if options.lambda_ == "min":
        return replace(fit, index=cv.index("min"))
    return fit if fit.controls_separate else replace(fit, index=cv.index("1se", paired=True))


def log_scale_of(study: Study, fit: WordFit) -> LogScale | None:
    if study.outcome.shift is None:
        return None
    eta = fit.design.times(fit.cv.path.at(fit.index)) + fit.cv.path.intercept[fit.index]
    smearing = np.average(np.exp(study.outcome.y - eta[:, 0]), weights=study.weights)
    return LogScale(study.outcome.shift, float(smearing))


def _check_size(terms: int, predictors: int) -> None:
    if terms * predictors > MAX_COEFFICIENTS:
        each = f" for each of {predictors} classes" if predictors > 1 else ""
        raise InputError(
            f"The vocabulary has {terms:,} terms{each}, and the limit is {MAX_COEFFICIENTS:,} "
            "coefficients. Raise --min-df or --min-docs, or lower --ngrams."
        )


def _null_fit(outcome: Outcome, weights: Floats, means: Floats) -> NullFit:
    variances = outcome.family.variance(outcome.targets, means, weights)
    return NullFit(outcome.targets - means, variances, weights)
