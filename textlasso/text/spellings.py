"""Remembers how each term was written, so that people see "government" and not "govern"."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from textlasso.support import progress
from textlasso.support.arrays import Bools, Ints, ranges
from textlasso.support.parallel import Workers
from textlasso.text.batches import Texts, map_batches
from textlasso.text.languages import spell
from textlasso.text.occurrences import CORPUS_MEMORY, ParsedBatch, Sieve, sieve_for
from textlasso.text.recipe import Recipe
from textlasso.text.strings import Spans, StringTable, grown


@dataclass(frozen=True)
class Spellings:
    """Distinct pieces of text, how often each was written, and its term (-1 for none)."""

    written: Spans
    counts: Ints
    term_ids: Ints

    def renumbered(self, new_ids: Ints) -> "Spellings":
        return Spellings(self.written, self.counts, np.append(new_ids, -1)[self.term_ids])

    def without_terms(self, unwanted: Bools) -> "Spellings":
        kept = ~np.append(unwanted, False)[self.term_ids]
        return Spellings(self.written[kept], self.counts[kept], self.term_ids[kept])

    def of_terms(self, term_ids: Ints) -> "Spellings":
        """A compact copy for these terms alone, numbered anew and sorted in that order."""
        new_ids = np.full(self.term_ids.max(initial=0) + 1, -1)
        new_ids[term_ids] = np.arange(len(term_ids))
        columns = self.renumbered(new_ids).term_ids
        kept = np.flatnonzero(columns >= 0)
        order = kept[np.argsort(columns[kept])]
        return Spellings(self.written[order].joined(" "), self.counts[order], columns[order])

    def of_each(self, term_ids: Ints) -> Iterator[list[tuple[str, int]]]:
        """For each term: commonest first, then shortest. Needs the order of `of_terms`."""
        term_ids = term_ids.astype(self.term_ids.dtype)  # or all of ours would be converted
        starts = np.searchsorted(self.term_ids, term_ids)
        sizes = np.searchsorted(self.term_ids, term_ids, side="right") - starts
        rows = ranges(starts, sizes)
        found = zip(
            map(spell, self.written[rows].decode()), self.counts[rows].tolist(), strict=True
        )
        for size in sizes.tolist():
            merged: dict[str, int] = {}
            for shown, count in islice(found, size):
                merged[shown] = merged.get(shown, 0) + count
            yield _ranked(merged.items())


def _ranked(spellings: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    return sorted(spellings, key=lambda entry: (-entry[1], len(entry[0]), entry[0]))


class SpellingTally:
    """Adds up the spellings of many batches."""

    def __init__(self) -> None:
        self._written = StringTable()
        self._counts: Ints = np.zeros(0, np.int64)
        self._term_ids: Ints = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self._written)

    def add(self, spellings: Spellings) -> None:
        ids = self._written.add(spellings.written)
        self._counts = grown(self._counts, len(self))
        self._term_ids = grown(self._term_ids, len(self))
        self._counts[ids] += spellings.counts
        self._term_ids[ids] = spellings.term_ids

    def total(self) -> Spellings:
        size = len(self)
        return Spellings(self._written.strings, self._counts[:size], self._term_ids[:size])


def common_spellings(
    texts: Iterable[Texts],
    recipe: Recipe,
    terms: Sequence[str],
    least: int,
    workers: Workers = Workers(),  # noqa: B008 (frozen)
) -> dict[str, list[tuple[str, int]]]:
    """Each term's spellings and their uses, but only those found in `least` documents or more.

    A rarer spelling could be traced to its author. A term may be left with none.
    """
    terms = list(dict.fromkeys(terms))
    uses: Counter[tuple[int, str]] = Counter()
    documents: Counter[tuple[int, str]] = Counter()
    seen = 0
    count = partial(_count_spellings, recipe, terms, sieve_for(terms))
    for size, found in map_batches(count, texts if terms else [], workers):
        for spelling, n_uses, n_documents in found:
            uses[spelling] += n_uses
            documents[spelling] += n_documents
        seen += size
        progress.report("Finding common spellings", seen)
    common: list[list[tuple[str, int]]] = [[] for _ in terms]
    for (term, shown), n_documents in documents.items():
        if n_documents >= least:
            common[term].append((shown, uses[term, shown]))
    return dict(zip(terms, map(_ranked, common), strict=True))


def _count_spellings(
    recipe: Recipe, terms: list[str], sieve: Sieve, texts: Texts
) -> tuple[int, list[tuple[tuple[int, str], int, int]]]:
    """The number of texts, and each (term, spelling) with its uses and its documents."""
    batch = ParsedBatch(texts, recipe, CORPUS_MEMORY, terms)
    counted: list[tuple[tuple[int, str], int, int]] = []
    for found in [batch.words, *batch.phrases(sieve)]:
        wanted = np.flatnonzero(found.term_ids < len(terms))
        written = StringTable()
        ids = written.add(batch.written(found)[wanted])
        term_ids = np.empty(len(written), np.int32)
        term_ids[ids] = found.term_ids[wanted]
        # Forms that are shown alike are merged first, or a document with two would count twice.
        numbers: dict[tuple[int, str], int] = {}
        pairs = zip(term_ids.tolist(), map(spell, written.strings.decode()), strict=True)
        shown = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs], np.int64)[ids]
        rows = np.searchsorted(batch.tokens.indptr, found.first[wanted], side="right") - 1
        documents = np.bincount(np.unique(shown * len(texts) + rows) // len(texts))
        counted += zip(numbers, np.bincount(shown).tolist(), documents.tolist(), strict=True)
    return len(texts), counted
