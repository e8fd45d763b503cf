"""Counts a sample's words and encodes its controls: the numbers that any fit starts from."""

from dataclasses import dataclass

import numpy as np

from textlasso.options import Options
from textlasso.pipeline.sample import Sample
from textlasso.support.arrays import Floats, Ints, Sparse
from textlasso.support.parallel import Workers
from textlasso.text import Recipe, TermCounts, Threshold, Vocabulary, count_terms, trimmed
from textlasso.variables.controls import MIN_LEVEL_SIZE, POOLED, Category, Controls
from textlasso.variables.design_matrix import DesignMatrix
from textlasso.variables.outcome import (
    Outcome,
)
from textlasso.variables.separation import check_separation

NESTED_MARGIN = 10  # one large group can leave a training set this many times smaller


@dataclass(frozen=True)
class Study:
    """All that a fit needs and no text, so that it can be sent to another machine."""

    recipe: Recipe
    counts: TermCounts
    threshold: Threshold
    outcome: Outcome
    weights: Floats
    groups: Ints | None
    controls: Controls
    control_matrix: Sparse
    notes: tuple[str, ...]

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def blocks(self) -> Ints:
        """What no resample splits: the groups, or else single documents."""
        return np.arange(self.size) if self.groups is None else self.groups

    def design(
        self, vocabulary: Vocabulary, controls: Controls, rows: Ints | None = None
    ) -> DesignMatrix:
        chosen = slice(None) if rows is None else rows
        free = controls.append_length(self.control_matrix[chosen], self.counts.lengths[chosen])
        return DesignMatrix(vocabulary.matrix(self.counts, rows), free)


def count_words(sample: Sample, recipe: Recipe, options: Options) -> TermCounts:
    # Nested validation learns vocabularies from fewer rows, where rarer terms can pass.
    margin = NESTED_MARGIN if options.validate else 1
    threshold, workers = _threshold(options), options.make(Workers)
    copies = options.copies == "once"
    return count_terms(sample.texts, recipe, workers, threshold, margin=margin, copies=copies)


def make_study(sample: Sample, counts: TermCounts, recipe: Recipe, options: Options) -> Study:
    documents, kept, controls = sample.documents, sample.kept, sample.controls
    notes = []
    for control in controls.columns:
        notes += check_separation(control, documents.controls[control.name], kept, sample.outcome)
        if isinstance(control, Category) and POOLED in control.indicators:
            notes.append(
                f"Levels of {control.name!r} with fewer than {MIN_LEVEL_SIZE} documents share one "
                "coefficient."
            )
    control_matrix = controls.encode(documents.controls, len(documents.rows))[kept]
    notes += counts.notes
    return Study(
        recipe,
        counts if options.validate else trimmed(counts, _threshold(options)),
        _threshold(options),
        sample.outcome,
        sample.weights,
        sample.groups,
        controls,
        control_matrix,
        tuple(notes),
    )


def _threshold(options: Options) -> Threshold:
    return options.make(Threshold, least=options.fewest_posts)
