"""Tries a fit on the sample of `--test`: scores it, and compares its words again."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from textlasso.corpus import Column, level_key
from textlasso.evidence.adjustment import adjust
from textlasso.evidence.contrasts import Contrast
from textlasso.evidence.differences import Differences, compared_columns, contrast_of
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.new_scores import NewScore, confusion_of, score_intervals, scores_of
from textlasso.evidence.projection import summing
from textlasso.evidence.replication import Replication, compare_again
from textlasso.options import Options
from textlasso.pipeline.copies import one_of_each
from textlasso.pipeline.fitting import WordFit, log_scale_of
from textlasso.pipeline.sample import Sample
from textlasso.pipeline.study import Study
from textlasso.support import progress
from textlasso.support.arrays import Bools, Floats, Ints, Sparse
from textlasso.support.english import counted
from textlasso.support.parallel import Workers
from textlasso.text import Recipe, foreign_text_notes, vectorize
from textlasso.text.batches import Texts, even_batches, fingerprints_of
from textlasso.text.copies import find_copies, first_of_each
from textlasso.text.occurrences import CORPUS_MEMORY, ParsedBatch
from textlasso.text.sketches import Sketches, sketch
from textlasso.variables.controls import MAX_CONTROL_COLUMNS, as_numbers
from textlasso.variables.design_matrix import DesignMatrix


@dataclass(frozen=True)
class _Overlap:
    """How far the test's documents are new, and apart from one another."""

    copy_of: Ints  # the first test document of each one's set of copies
    stand_ins: Ints  # one document from each set
    is_copy: Bools  # of a fitted text
    is_of_fitted_group: Bools


def try_on(
    new: Sample,
    sample: Sample,
    study: Study,
    fit: WordFit,
    words: FittedWords,
    differences: Differences,
) -> Replication:
    progress.report("Scoring the test")
    options, documents = words.options, new.documents
    overlap = _overlap(new, sample, study, options)
    count = partial(vectorize, recipe=study.recipe, vocabulary=fit.vocabulary)
    parts, part_lengths = zip(
        *options.make(Workers).map(count, even_batches(new.texts())), strict=True
    )
    cells, lengths = sparse.vstack(parts, format="csr"), np.concatenate(part_lengths)

    # A copy of a fitted text is no new evidence, and nor is a second copy of a new one.
    rows = overlap.stand_ins if options.copies == "once" else np.arange(len(lengths))
    rows = rows[~overlap.is_copy[rows]]
    again = _differences_in(new, rows, cells, lengths, words)

    notes = [f"In the test: {note}" for note in _notes(new, sample, study, fit, words)]
    if options.is_confidential:  # they may quote cells, so the user sees them and no file does
        for note in notes:
            warnings.warn(note, stacklevel=4)
    return Replication(
        "a second DataFrame" if documents.name == "DataFrame" else documents.name,
        documents.sha256,
        _score(new, cells, lengths, overlap, study, fit, options.seed),
        compare_again(words, differences, again, len(rows)),
        differences,
        documents.group_column,
        () if options.is_confidential else tuple(notes),
    )


def _overlap(new: Sample, sample: Sample, study: Study, options: Options) -> _Overlap:
    texts = even_batches(chain(sample.texts(), new.texts()))
    sketches = options.make(Workers).map(partial(_sketch, study.recipe), texts)
    first = find_copies(sketches, Workers(options.jobs))[study.size :]
    sets, fingerprints = (
        first_of_each(first),
        np.concatenate([*map(fingerprints_of, even_batches(new.texts()))]),
    )
    stand_ins = one_of_each(sets, fingerprints, new.outcome)
    return _Overlap(sets, stand_ins, first < study.size, _shares_group(new, sample))


def _sketch(recipe: Recipe, texts: Texts) -> Sketches:
    return sketch(texts, ParsedBatch(texts, recipe, CORPUS_MEMORY))


def _shares_group(new: Sample, sample: Sample) -> Bools:
    ours, theirs = sample.documents, new.documents
    if ours.groups is None or theirs.groups is None or not _have_one_grouping(new, sample):
        return np.zeros(len(new.kept), dtype=bool)
    fitted = {ours.group_keys[code] for code in np.unique(ours.groups[sample.kept])} - {""}
    return np.array([key in fitted for key in theirs.group_keys])[theirs.groups[new.kept]]


def _have_one_grouping(new: Sample, sample: Sample) -> bool:
    return len({level_key(each.documents.group_column or "") for each in (new, sample)}) == 1


def _score(
    new: Sample,
    cells: Sparse,
    lengths: Ints,
    overlap: _Overlap,
    study: Study,
    fit: WordFit,
    seed: int,
) -> NewScore:
    """Of every document, as `predict` scores it."""
    outcome, weights, path, controls = new.outcome, new.weights, fit.cv.path, fit.controls
    encoded = controls.encode(new.documents.controls, len(new.documents.rows))[new.kept]
    design = DesignMatrix(cells, controls.append_length(encoded, lengths))
    eta, without_words = (design.times(path.at(at)) + path.intercept[at] for at in (fit.index, 0))
    usual = np.average(study.outcome.targets, axis=0, weights=study.weights)
    baseline = scores_of(outcome, np.broadcast_to(outcome.family.link(usual), eta.shape), weights)

    scores: dict[str, Any] = scores_of(outcome, eta, weights)
    main = "auc" if outcome.family.has_classes else "r2"
    if outcome.family.has_classes:
        scores |= {
            "confusion": confusion_of(outcome, eta),
            "baseline_accuracy": baseline["accuracy"],
        }
    if controls.names:
        scores[f"controls_{main}"] = scores_of(outcome, without_words, weights)[main]
    if scale := log_scale_of(study, fit):
        unlogged = replace(outcome, numbers=np.exp(outcome.y) - scale.shift)
        own = scores_of(unlogged, scale.backward(eta), weights)
        scores |= {"unlogged_r2": own["r2"], "unlogged_rmse": own["rmse"]}
    is_unseen = ~overlap.is_copy & ~overlap.is_of_fitted_group
    if is_unseen.any() and not is_unseen.all():
        unseen = scores_of(outcome, eta, weights * is_unseen)
        scores["unseen"] = {"documents": int(is_unseen.sum())} | unseen

    # A copy goes with its first poster. Joining their groups would chain most of them into one.
    groups = new.groups
    blocks = overlap.copy_of if groups is None else groups[overlap.copy_of]
    return NewScore(
        documents=len(weights),
        baseline_deviance=baseline["deviance"],
        intervals=score_intervals(outcome, eta, weights, blocks, seed),
        groups=None if groups is None else int(groups.max()) + 1,
        skipped={reason: len(rows) for reason, rows in new.accounting.skipped.items()},
        copies_of_training=int(overlap.is_copy.sum()),
        shared_groups=int(overlap.is_of_fitted_group.sum()),
        repeats=len(weights) - len(overlap.stand_ins),
        **scores,
    )


def _differences_in(
    new: Sample, rows: Ints, cells: Sparse, lengths: Ints, words: FittedWords
) -> Contrast:
    """Holding fixed what the fit did, but with the test's own levels and coefficients."""
    outcome, weights, options = new.outcome.take(rows), new.weights[rows], words.options
    unknown = np.full(words.coef.shape, np.nan)
    if len(np.unique(outcome.y)) < 2:
        return Contrast(unknown, unknown, unknown, np.ones(unknown.shape))
    blocks = [_encoded(column, new.kept[rows]) for column in new.documents.controls.values()]
    held = adjust(
        sparse.hstack([sparse.csr_array((len(rows), 0)), *blocks], format="csr"),
        None if (groups := new.groups) is None else groups[rows],
        outcome.targets,
        weights,
    )
    if words.held.for_length or (
        options.length == "auto"
        and held.needs_length(lengths[rows], lambda: cells[rows], outcome.targets, weights)
    ):
        held = held.with_length(lengths[rows])
    columns = compared_columns(cells[rows], options.term_weighting)
    found = contrast_of(columns, held, weights, outcome)
    # Under --no-excerpts, a difference could tell of the few posts that hold the word.
    holders = np.bincount(columns.indices, minlength=columns.shape[1])[:, None]
    is_told = holders >= options.fewest_posts if options.is_confidential else True
    estimate, lower, upper = np.where(is_told, [found.estimate, found.lower, found.upper], np.nan)
    return Contrast(estimate, lower, upper, np.where(is_told, found.p, 1))


def _encoded(column: Column, rows: Ints) -> Sparse:
    if column.kind != "category":
        numbers: Floats = as_numbers(column)[rows]
        return sparse.csr_array((numbers - numbers.mean())[:, None])
    indicators = summing(np.ones(len(rows)), column.codes[rows])
    commonest = np.argsort(-indicators.sum(axis=1), kind="stable")[:MAX_CONTROL_COLUMNS]
    return indicators[commonest].T


def _notes(
    new: Sample, sample: Sample, study: Study, fit: WordFit, words: FittedWords
) -> list[str]:
    documents, fitted = new.documents, sample.documents
    notes = [note for note in documents.notes if note not in fitted.notes]
    notes += [
        *new.notes,
        *foreign_text_notes(next(even_batches(new.texts())), study.recipe, words.words),
    ]
    if fitted.group_column and not _have_one_grouping(new, sample):
        notes.append(
            f"No row names its {fitted.group_column!r}, so nothing shows which documents belong "
            "together or to a fitted group. The intervals may be too narrow."
        )
    for control in fit.controls.columns:
        if count := int(control.unknown(documents.controls[control.name])[new.kept].sum()):
            notes.append(
                f"In {counted(count, 'row')}, the control {control.name!r} has a level that the "
                "model has not seen. They are scored at that control's average in the fitted data."
            )
    return notes
