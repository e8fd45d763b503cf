"""Gathers the pieces of an analysis into its result."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from textlasso.evidence.finding import Cells, Finding
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.means import Means
from textlasso.evidence.scores import Score
from textlasso.evidence.table import Table
from textlasso.pipeline.fitting import WordFit, log_scale_of
from textlasso.pipeline.notes import notes_on
from textlasso.pipeline.sample import Sample
from textlasso.pipeline.study import Study
from textlasso.results.model import Model, needed_columns
from textlasso.results.parts import Curve, DroppedWords, Grouping, Provenance, Usage
from textlasso.results.result import Result
from textlasso.support.arrays import Floats
from textlasso.support.english import counted
from textlasso.text import Excerpt, Recipe, Vocabulary, find_excerpts, known_spellings
from textlasso.variables.scale import scale_name

EXCERPTS_A_SIDE = 3
MOST_QUOTED = 200  # of an aside, which in a large corpus can hold thousands of words
_CELLS = {
    "presence": "present or absent",
    "count": "counts",
    "rate": "uses per thousand words",
    "tfidf": "tf-idf weights",
}
LIBRARIES = ("textlasso", "numpy", "scipy", "numba", "pyarrow")


def assemble(
    sample: Sample,
    study: Study,
    fit: WordFit,
    words: FittedWords,
    findings: tuple[Finding, ...],
    score: Score,
    inputs: tuple[Path, ...],
) -> Result:
    documents, outcome, path = sample.documents, study.outcome, fit.cv.path
    needed = [words.terms[term] for term in needed_columns(fit.vocabulary, fit.word_coef).tolist()]
    model = Model(
        family=outcome.family,
        classes=outcome.classes,
        positive=outcome.positive,
        text_columns=documents.text_columns,
        recipe=study.recipe,
        vocabulary=fit.vocabulary,
        words=words.words,
        spellings=known_spellings(study.recipe, words.spellings(needed)),
        controls=fit.controls,
        intercept=path.intercept[fit.index],
        coef=fit.word_coef,
        control_coef=path.at(fit.index)[fit.design.controls],
        transform=log_scale_of(study, fit),
        missing=words.options.missing,
    )
    notes = notes_on(sample, study, fit, words, findings)
    notes += [note for finding in findings for note in finding.notes()]
    asides = tuple(_dropped_words(words, findings))
    terms = _table(words, findings, words.selected)
    listed = [*terms["term"], *(term for a in asides for term in a.table["term"][:MOST_QUOTED])]
    terms = terms.take(np.argsort(~terms["established"], kind="stable"))

    group = None
    if documents.group_column is not None:
        count = int(study.blocks.max()) + 1
        group = Grouping(documents.group_column, count, documents.group_is_automatic)
    versions = {name: version(name) for name in LIBRARIES} | {"python": platform.python_version()}
    return Result(
        selected=terms,
        asides=asides,
        label=scale_name(str(documents.label_column), outcome.shift),
        class_sizes=outcome.sizes,
        lambda_=float(path.lambdas[fit.index]),
        violation=float(path.violation[fit.index]),
        score=score,
        findings=findings,
        curve=_curve(fit, words),
        rows=sample.accounting,
        group=group,
        notes=tuple(notes),
        spellings=words.spellings(listed),
        vocabulary_terms=words.terms,
        usage=_usage(words, findings),
        preparation=(*study.recipe.describe(), vocabulary_sentence(fit.vocabulary)),
        scale=sample.scale,
        model=model,
        options=words.options,
        provenance=Provenance(documents.name, documents.sha256, versions, inputs),
    )


def _table(
    words: FittedWords, findings: Sequence[Finding], cells: Cells, leanings: Floats | None = None
) -> Table:
    table = words.table(cells, leanings)
    for finding in findings:
        table = table.assign(**finding.columns(cells))
    return table


def _dropped_words(words: FittedWords, findings: Sequence[Finding]) -> Iterator[DroppedWords]:
    """A word that several findings vouch for stands under the first."""
    is_listed = words.coef != 0
    for aside in filter(None, (finding.aside() for finding in findings)):
        is_new = ~is_listed[aside.cells]
        cells = aside.cells[0][is_new], aside.cells[1][is_new]
        is_listed[cells] = True
        if is_new.any():
            table = _table(words, findings, cells, aside.leanings)
            yield DroppedWords(aside.title, table.assign(leaning=aside.leanings[cells]))


def _usage(words: FittedWords, findings: Sequence[Finding]) -> Usage:
    sizes = np.bincount(words.outcome.strata, words.weights).astype(float)
    means = next((found for found in findings if isinstance(found, Means)), None)
    return Usage(words.words, means.own if means else words.shares, sizes, means is not None)


def excerpts_of(
    terms: Sequence[str],
    sample: Sample,
    recipe: Recipe,
    per_side: int | None = EXCERPTS_A_SIDE,
    ends_only: bool = True,
) -> dict[str, list[Excerpt]]:
    """Read the source again for the terms in their sentences, each with its row number.

    With a numeric label the most extreme documents come first, each with its value, and
    `ends_only` leaves out the middle half, whose sentences speak for neither side.
    """
    rows, sides, label = (
        sample.documents.rows[sample.kept],
        sample.outcome.sides,
        sample.documents.label,
    )
    places, is_shown = np.zeros(len(rows), np.int64), np.ones(len(rows), bool)
    if (y := sample.outcome.numbers) is not None:
        places = np.unique(-np.abs(y - y.mean()), return_inverse=True)[1]
        if ends_only:
            is_shown = np.where(sides, y >= np.quantile(y, 0.75), y <= np.quantile(y, 0.25))
    found = find_excerpts(sample.texts(), recipe, terms, sides, per_side, places)

    def placed(excerpt: Excerpt) -> Excerpt:
        assert label is not None
        document = excerpt.document
        value = "" if y is None else label.levels[label.codes[sample.kept[document]]]
        return replace(
            excerpt, document=int(rows[document]), place=sample.locate(document), value=value
        )

    return {
        term: [
            placed(e)
            for e in sorted(excerpts, key=lambda e: places[e.document])
            if is_shown[e.document]
        ]
        for term, excerpts in found.items()
    }


def vocabulary_sentence(vocabulary: Vocabulary) -> str:
    threshold = vocabulary.threshold
    assert threshold is not None
    why = " (a threshold lowered for short texts, without regard to the labels)" * threshold.lowered
    return (
        f"We kept the {counted(len(vocabulary.terms), 'term')} found in {threshold.wording}{why}, "
        f"coded as {_CELLS[vocabulary.weighting]}."
    )


def _curve(fit: WordFit, words: FittedWords) -> Curve:
    cv, path = fit.cv, fit.cv.path.first_columns(fit.design.width)
    used, predictor = np.nonzero(path.used_coef.any(axis=0))
    term, paths = path.used[used], path.used_coef[:, used, predictor]
    names = tuple(
        f"{words.words[j]} ({words.outcome.side(k, 1)})"
        if words.outcome.family.per_class
        else words.words[j]
        for j, k in zip(term.tolist(), predictor.tolist(), strict=True)
    )
    folds, repeats = int(fit.folds.max()) + 1, len(fit.folds)
    return Curve(path.lambdas, cv.loss, cv.paired_se, names, paths, folds, repeats)
