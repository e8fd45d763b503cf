"""Under `--no-excerpts`, takes out of a result whatever fewer than five posts hold.

The threshold, the spellings and the classes keep to that limit from the start. This is the rest.
"""

import warnings
from dataclasses import replace

import numpy as np

from textlasso.evidence.fitted import FittedWords
from textlasso.options import CONFIDENTIAL_POSTS
from textlasso.pipeline.sample import Sample
from textlasso.pipeline.study import Study
from textlasso.results.result import Result
from textlasso.support.english import counted
from textlasso.text import Recipe, common_spellings
from textlasso.text.recipe import MAX_NGRAMS
from textlasso.variables.controls import Category, Controls


def confidential(result: Result, sample: Sample, study: Study, words: FittedWords) -> Result:
    # Notes on the input may quote any cell, so the user sees them and no file does.
    private = (*sample.documents.notes, *sample.notes, *study.notes)
    for note in private:
        warnings.warn(note, stacklevel=4)
    whole = result.model.recipe
    recipe = _without_rare_entries(whole, sample)
    model = replace(result.model, recipe=recipe, controls=_common_levels(result, sample))
    model = replace(model, missing=model.missing if model.controls.columns else ())
    model = model.pared(words.spellings(model.needed_terms))

    steps = replace(recipe, stop_words=whole.stop_words).describe()  # it only counts stop words
    if unnamed := len(whole.exclude + whole.cut) - len(recipe.exclude + recipe.cut):
        steps.append(f"We removed {counted(unnamed, 'rare word')}, not named here.")
    return replace(
        result,
        notes=tuple(note for note in result.notes if note not in private),
        preparation=(*steps, result.preparation[-1]),
        rows=replace(result.rows, places={}),  # a file may be named after its author
        scale=(),
        model=model,
    )


def _without_rare_entries(recipe: Recipe, sample: Sample) -> Recipe:
    """What users exclude is often a name."""
    own_stop_words = () if recipe.has_default_stop_words else recipe.stop_words
    entries = [*recipe.exclude, *recipe.cut, *own_stop_words]
    longest = min(max((len(entry.split()) for entry in entries), default=1), MAX_NGRAMS)
    bare = replace(recipe, stemmer="none", ngrams=longest, stop_words=(), exclude=(), cut=())
    found = common_spellings(sample.texts(), bare, entries, CONFIDENTIAL_POSTS)
    rare = {entry for entry in entries if not found[entry]}
    return replace(
        recipe,
        exclude=tuple(entry for entry in recipe.exclude if entry not in rare),
        cut=tuple(entry for entry in recipe.cut if entry not in rare),
        stop_words=tuple(word for word in recipe.stop_words if word not in rare),
    )


def _common_levels(result: Result, sample: Sample) -> Controls:
    """A rare level is forgotten, and then scores as an unknown one."""
    columns = []
    for control in result.model.controls.columns:
        if isinstance(control, Category):
            column = sample.documents.controls[control.name]
            common = np.flatnonzero(np.bincount(column.codes[sample.kept]) >= CONFIDENTIAL_POSTS)
            slots = {level: control.slots[level] for level in (column.levels[c] for c in common)}
            control = replace(control, slots=slots)
        columns.append(control)
    return replace(result.model.controls, columns=tuple(columns))
