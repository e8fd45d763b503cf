"""Reads a source and chooses its documents, refusing early what cannot work."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from textlasso.corpus import (
    Column,
    Documents,
    PostTexts,
    ReadOptions,
    Selection,
    Source,
    read_documents,
    source_files,
)
from textlasso.evidence.resampling import blocks_per_class
from textlasso.options import Options
from textlasso.results.parts import Accounting
from textlasso.support import progress
from textlasso.support.arrays import Bools, Floats, Ints
from textlasso.support.english import counted
from textlasso.support.errors import InputError
from textlasso.support.parallel import Workers
from textlasso.text import Recipe
from textlasso.variables.controls import Controls
from textlasso.variables.levels import Levels, levels_of
from textlasso.variables.outcome import (
    Outcome,
    are_strays,
    class_counts,
    class_outcome,
    is_numeric,
    modellable_classes,
)
from textlasso.variables.scale import choose_scale

FEWEST_TO_OUTWEIGH = 20


@dataclass(frozen=True)
class Sample:
    """The documents of the source that enter the analysis."""

    documents: Documents
    kept: Ints  # positions in `documents`
    outcome: Outcome
    notes: tuple[str, ...]
    left_out: dict[str, Ints] = field(default_factory=dict)  # reason -> positions in `documents`

    def only(self, chosen: Ints, reason: str) -> "Sample":
        """These of its documents. The others are skipped for this reason."""
        left_out = self.left_out | {reason: np.delete(self.kept, chosen)}
        outcome = self.outcome.take(chosen)
        return replace(self, kept=self.kept[chosen], outcome=outcome, left_out=left_out)

    @property
    def groups(self) -> Ints | None:
        groups = self.documents.groups
        return None if groups is None else np.unique(groups[self.kept], return_inverse=True)[1]

    @cached_property
    def controls(self) -> Controls:
        return Controls.learn(self.documents.controls, self.kept)

    @property
    def weights(self) -> Floats:
        weights = self.documents.weights
        return np.ones(len(self.kept)) if weights is None else weights[self.kept]

    @property
    def accounting(self) -> Accounting:
        skipped = self.documents.skipped | {
            reason: self.documents.rows[found]
            for reason, found in self.left_out.items()
            if len(found)
        }
        places: dict[int, str] = {}
        for rows in skipped.values():
            if named := self.documents.places(rows):
                places.update(zip(rows.tolist(), named, strict=True))
        return Accounting(self.documents.read, len(self.kept), skipped, places)

    @property
    def scale(self) -> tuple[str, ...]:
        """The label's steps, lowest first, if it is a scale in words."""
        label = self.documents.label
        if label is None or label.numbers is None or self.outcome.classes is not None:
            return ()
        is_ranked = np.array_equal(label.numbers, label.codes + 1)
        in_words = any(level != str(rank) for rank, level in enumerate(label.levels, 1))
        return label.levels if is_ranked and in_words else ()

    def levels(self, options: Options) -> Levels | None:
        if options.by is None:
            return None
        column = self.documents.extra[options.by]
        levels = levels_of(column, self.kept, name_values=not options.is_confidential)
        y = self.outcome.y
        if sum(np.ptp(y[levels.codes == code]) > 0 for code in range(len(levels.names))) < 2:
            raise InputError(
                f"--by compares the sides within each level of {column.name!r}, but the label "
                "varies within fewer than two of them. Choose another column."
            )
        return levels

    def locate(self, document: int) -> str:
        return self.documents.locate(int(self.documents.rows[self.kept[document]]))

    def texts(self) -> PostTexts:
        return self.documents.texts(self.kept)


def input_files(source: Source, options: Options) -> tuple[Path, ...]:
    """Every file that the analysis reads, word lists included."""
    tables = [*source_files(source), *([] if options.test is None else source_files(options.test))]
    lists = (
        name for name in (options.stop_words, *options.exclude) if isinstance(name, str | Path)
    )
    paths = (Path(os.path.expanduser(name)) for name in lists)  # noqa: PTH111
    # Through os.path, because Path raises on words that cannot be the name of a file.
    return (*tables, *(path.absolute() for path in paths if os.path.isfile(path)))  # noqa: PTH113


def read_source(source: Source, recipe: Recipe, options: Options) -> Documents:
    progress.report("Reading")
    controls = tuple(dict.fromkeys(options.control + options.categorical))
    selection = options.make(
        Selection, controls=controls, extra=(options.by,) if options.by else ()
    )
    reading = options.make(ReadOptions, language=recipe.language)
    return read_documents(source, selection, reading, options.make(Workers))


def read_sample(source: Source, recipe: Recipe, options: Options) -> Sample:
    sample = _choose_sample(read_source(source, recipe, options), options)
    # These change if copies are found, but are refused now, if at all.
    _ = sample.levels(options), sample.controls
    _check_weights(sample)
    return sample


def _check_weights(sample: Sample) -> None:
    weights = sample.weights
    heaviest = int(weights.argmax())
    if len(weights) >= FEWEST_TO_OUTWEIGH and weights[heaviest] > weights.sum() / 2:
        raise InputError(
            f"The weight {weights[heaviest]:g} in {sample.locate(heaviest)} outweighs all others "
            f"together. If it is a code, give --missing {weights[heaviest]:g}; if not, trim it."
        )


def _choose_sample(documents: Documents, options: Options) -> Sample:
    """Settle the family, and leave out stray classes that are too small to model."""
    label = documents.label
    assert label is not None
    if is_numeric(label, options.family):
        if len(label.codes) < options.folds:
            raise InputError(
                f"{counted(len(label.codes), 'document')} cannot fill {options.folds} folds. "
                "Add documents, or lower --folds."
            )
        if options.positive is not None:
            raise InputError(
                f"--positive needs two classes, but {label.name!r} is a quantity. Pick two values "
                "with --classes A,B, or leave --positive out."
            )
        notes = []
        if label.kind == "date":
            notes.append(f"{label.name!r} is a date, so coefficients are in years.")
        if options.family is None and label.kind == "number" and len(label.levels) <= 10:
            notes.append(
                f"{label.name!r} is read as a quantity. If its {len(label.levels)} values are "
                "codes of classes, add --family multinomial."
            )
        outcome, on_scale = choose_scale(
            label, options.transform, lambda at: documents.locate(int(documents.rows[at]))
        )
        return Sample(documents, np.arange(len(label.codes)), outcome, (*notes, *on_scale))

    if options.transform == "log":
        raise InputError(f"--transform log needs numbers, but {label.name!r} holds classes.")
    fewest = max(options.folds, options.fewest_posts)
    try:
        large = modellable_classes(label, options.folds, fewest)
    except InputError as error:  # skipped rows may be what emptied a class
        reasons = ", ".join(f"{why} ({len(rows):,})" for why, rows in documents.skipped.items())
        raise InputError(f"{error} Rows skipped: {reasons}." if reasons else str(error)) from None
    spread = _spread_over_groups(documents, label, large)
    notes = [
        f"Left out as too small to model, with {why}: {class_counts(label, left_out)}. To keep "
        f"such a class, merge it with another{mend}; to choose classes yourself, give --classes."
        for left_out, why, mend in [
            (~large, f"fewer than {fewest} documents", " or lower --folds"),
            (large & ~spread, f"one {documents.group_column!r} only", " or give --group none"),
        ]
        if left_out.any()
    ]
    kept = np.flatnonzero((large & spread)[label.codes])
    outcome = class_outcome(label, kept, options.family, options.positive)
    too_small: dict[str, Ints] = {
        "class too small to model": np.delete(np.arange(len(label.codes)), kept)
    }
    return Sample(documents, kept, outcome, tuple(notes), too_small)


def _spread_over_groups(documents: Documents, label: Column, large: Bools) -> Bools:
    """Which classes appear in two groups or more, so that one can be held out."""
    if documents.groups is None:
        return large
    spread: Bools = blocks_per_class(label.codes, documents.groups) >= 2
    if not are_strays(~(large & spread), np.bincount(label.codes)):
        raise InputError(
            f"Nothing can be learnt with groups by {documents.group_column!r}: all the documents "
            f"of {class_counts(label, large & ~spread)} come from one group, so the class's words "
            "cannot be told from that group's own. Add documents from other groups, or give "
            "--group none to compare just these groups."
        )
    return spread
