"""Folds and half-samples that keep every block of documents whole."""

import numpy as np

from textlasso.lasso import assign_folds
from textlasso.support.arrays import Ints
from textlasso.support.errors import InputError
from textlasso.variables.outcome import Outcome


def draw_folds(outcome: Outcome, blocks: Ints, folds: int, repeats: int, seed: int) -> Ints:
    """Stratified folds; fewer than asked for, where some would otherwise lack a class."""
    available = int(blocks_per_class(outcome.strata, blocks).min())
    if available < 2:
        raise InputError(
            "Nothing can be held out: all the documents, or all those of one class, come from one "
            "group. Check --group, or give --group none."
        )
    return assign_folds(outcome.y, outcome.family, blocks, min(folds, available), repeats, seed)


def blocks_per_class(codes: Ints, blocks: Ints) -> Ints:
    width = int(blocks.max()) + 1
    # On millions of distinct numbers, np.unique takes many times as long as a sort.
    pairs = np.sort(codes.astype(np.int64) * width + blocks)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // width)
