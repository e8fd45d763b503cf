"""Finds identical rows and identical columns, which the solver need only work on once.

Short texts with few words repeat rows. Few long texts repeat columns: most of their phrases stand
in one text, and all of those tie, so they would enter the working set together.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textlasso.support import tall
from textlasso.support.arrays import Bools, Floats, Ints, Sparse

LEAST_SHARE = 0.1  # fewer copies would save less than it costs to merge them


# Matrices with the same rows, which stand for one with all their columns.
Parts = Sequence[Sparse]


def per_part(parts: Parts, values: NDArray[Any]) -> Iterator[tuple[Sparse, NDArray[Any]]]:
    """Each part, with those of the values that belong to its columns."""
    return zip(
        parts, np.split(values, np.cumsum([X.shape[1] for X in parts[:-1]], dtype=int)), strict=True
    )


def _find_originals(keys: Floats, tags: Floats, differ: Callable[[Ints, Ints], Bools]) -> Ints:
    """For each line, the first with the same entries and tag; or itself, where copies are few."""
    originals, keys = np.arange(len(keys)), keys + np.sqrt(2) * tags
    if np.count_nonzero(np.diff(np.sort(keys)) == 0) < LEAST_SHARE * len(keys):
        return originals
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    copies = np.flatnonzero(firsts[kinds] != originals)
    twins = firsts[kinds[copies]]
    # Rounding can give different lines one key.
    same = ~differ(copies, twins) & (tags[copies] == tags[twins])
    originals[copies[same]] = twins[same]
    return originals


def _rows_differ(parts: Parts, some: Ints, others: Ints) -> Bools:
    unequal = (tall.take_rows(X, some) != tall.take_rows(X, others) for X in parts)
    return np.asarray(sum(cells.sum(axis=1) for cells in unequal) > 0)


def _projection(size: int) -> Floats:
    return np.random.default_rng(0).uniform(1, 2, size)


class MergedColumns:
    """One column stands for its copies, which share its coefficient equally."""

    def __init__(self, parts: Parts, penalty_factors: Floats) -> None:
        def differ(some: Ints, others: Ints) -> Bools:
            return _rows_differ([tall.side_by_side(parts).T.tocsr()], some, others)

        projection = _projection(parts[0].shape[0])
        keys = np.concatenate([tall.cross(X, projection) for X in parts])
        self.kept, self._places, self.copies = np.unique(
            _find_originals(keys, penalty_factors, differ), return_inverse=True, return_counts=True
        )

    def take(self, parts: Parts) -> Parts:
        if len(self.kept) == len(self._places):
            return parts
        return [tall.side_by_side(parts)[:, self.kept]]

    def gather(self, coef: Floats) -> Floats:
        """From ... x all columns x K to ... x kept columns x K."""
        return np.asarray(coef[..., self.kept, :] * self.copies[:, None])

    def spread(self, columns: Ints, coef: Floats) -> tuple[Ints, Floats]:
        """All the columns that those in use stand for, in order, and their coefficients."""
        sources = np.full(len(self.kept), -1)
        sources[columns] = np.where(coef.any(axis=(0, 2)), np.arange(len(columns)), -1)
        sources = sources[self._places]
        used = np.flatnonzero(sources >= 0)
        spread = coef.take(sources[used], axis=1)
        spread /= self.copies[self._places[used], None]
        return used, spread


class MergedRows:
    """Two rows stand for three or more copies: one for those that train, one for those held out.

    So in each fit a row still does one or the other. Rows are sorted by length, which makes the
    loops over them predictable.
    """

    def __init__(self, parts: Parts, y: Floats) -> None:
        rows = np.arange(len(y))
        projections = per_part(parts, _projection(sum(X.shape[1] for X in parts)))
        keys = np.sum([tall.times(X, projection) for X, projection in projections], axis=0)
        originals = _find_originals(keys, y, partial(_rows_differ, parts))
        repeated = np.bincount(originals, minlength=len(y)) > 2
        originals = np.where(repeated[originals], originals, rows)
        kept = np.concatenate([rows[originals == rows], rows[repeated]])
        sizes: Ints = np.sum([np.diff(X.indptr) for X in parts], axis=0).astype(np.int64)
        self.kept = kept[np.argsort(sizes[kept] * len(y) + kept)].astype(np.int32)
        places = np.empty(len(y), np.int32)
        places[self.kept] = np.arange(len(kept))
        twins = np.flatnonzero(np.diff(self.kept) == 0)
        places[self.kept[twins]] = twins
        # Where each row's weight goes if it trains, and if it is held out.
        self._training_places = places[originals]
        self._held_out_places = self._training_places + repeated[originals]

    def signed_weights(self, weights: Floats, training: Bools) -> Floats:
        """For each kept row: training rows' weights sum to 1, and held-out rows' to -1."""
        signed = np.zeros(len(self.kept))
        for sign, places, chosen in [
            (1, self._training_places, training),
            (-1, self._held_out_places, ~training),
        ]:
            sums = np.bincount(places, weights * chosen, len(signed))
            signed += sums * (sign / (sums.sum() or 1))
        return signed
