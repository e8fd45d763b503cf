"""Counts the terms of a corpus, batch by batch, so that memory follows the matrix, not the text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy import sparse

from textlasso.support import progress
from textlasso.support.arrays import Bools, Ints, Sparse
from textlasso.support.errors import InputError
from textlasso.support.memory import Shelf, allowance, give_back
from textlasso.support.parallel import Workers
from textlasso.text.batches import Texts, fingerprints_of, map_batches
from textlasso.text.copies import CopyFinder, first_of_each
from textlasso.text.language_check import check_language
from textlasso.text.lexicon import lexicon_for
from textlasso.text.occurrences import (
    CORPUS_MEMORY,
    SIEVE_BUCKETS,
    STREAM_MEMORY,
    Occurrences,
    ParsedBatch,
    Sieve,
    buckets_of,
    sieve_of,
)
from textlasso.text.recipe import Recipe
from textlasso.text.sketches import Sketches, sketch
from textlasso.text.spellings import Spellings, SpellingTally
from textlasso.text.strings import Bytes, Hashes, Spans, StringTable, grown
from textlasso.text.threshold import Threshold, WordUse

MAX_SPELLINGS = 20_000_000
# A little under what a whole analysis needs for each distinct term of each document.
BYTES_PER_CELL = 6

# The commonest words outlast any floor, so that an error can say what a lower threshold keeps.
ALWAYS_KEPT = 200
# Any corpus may have this share of posts that are only a link or a number.
FEW_EMPTIED = 0.02


@dataclass(frozen=True, eq=False)
class TermCounts:
    """How often each term occurs in each document."""

    counts: Sparse  # CSR, documents x terms, in the narrowest unsigned type: mind overflow
    terms: Sequence[str] = field(repr=False)  # sorted
    is_phrase: Bools = field(repr=False)  # for each term
    lengths: Ints  # words in each document, stop words included
    distinct_words: Ints  # in each document, with those under the floor and without stop words
    fingerprints: Hashes  # equal for identical texts, 0 for blank ones
    copy_of: Ints  # the first document of each one's set of copies, which may be itself
    notes: tuple[str, ...]
    floor: int  # terms in fewer documents than this may be missing
    fewest_rows: int | None  # if made for the default rule, the smallest part that they serve
    written: Spellings = field(repr=False)  # sorted by column

    def spellings(self, column: int) -> list[tuple[str, int]]:
        """The ways in which a term was written, and how often, commonest first."""
        return next(self.written.of_each(np.array([column])))

    def take(self, rows: Ints | Bools) -> "TermCounts":
        """These documents alone. The columns, and the tally of spellings, stay those of all."""
        return replace(
            self,
            counts=self.counts[rows],
            lengths=self.lengths[rows],
            distinct_words=self.distinct_words[rows],
            fingerprints=self.fingerprints[rows],
            copy_of=first_of_each(self.copy_of[rows]),
        )


def count_terms(
    texts: Callable[[], Iterable[Texts]],
    recipe: Recipe,
    workers: Workers = Workers(),  # noqa: B008 (frozen)
    floor: Threshold | int = 1,
    *,
    margin: float = 1,
    copies: bool = True,
) -> TermCounts:
    """Count every term that can pass `floor`: a threshold, or a number of documents.

    The counts serve that threshold on all the documents, on one from each set of copies, and on
    any part of either that is at least 1 / `margin` of its size. Without `copies`, none are sought.

    The result depends neither on the workers nor on where the batches are cut. With n-grams and
    a floor, `texts` is called twice.
    """
    threshold = floor if isinstance(floor, Threshold) else Threshold(min_docs=floor)
    if recipe.ngrams == 1 or floor == 1:
        tally = _count_all(texts(), recipe, None, copies, workers)
        plan = tally.plan(threshold, margin)
    else:
        plan, sieve = _survey(texts(), recipe, workers, threshold, margin, copies)
        tally = _count_all(texts(), recipe, sieve, False, workers)
    counts = tally.finish(recipe, plan)
    del tally
    give_back()
    return counts


@dataclass(frozen=True)
class _Plan:
    """What the single words decide, before any phrase is counted."""

    copy_of: Ints
    floor: int
    fewest_rows: int | None


@dataclass(frozen=True)
class _Columns:
    """A batch's CSC matrix, which is held until the last is in, at under 2.5 bytes a cell."""

    rows: Ints
    sizes: Ints  # of the columns
    is_repeated: Bytes  # a bit for each cell, since most are 1
    repeats: Ints  # the other cells
    height: int

    @classmethod
    def of(cls, counts: Sparse) -> "_Columns":
        is_repeated = counts.data > 1
        rows, sizes = _narrowed(counts.indices), _narrowed(np.diff(counts.indptr))
        repeats = _narrowed(counts.data.compress(is_repeated))
        return cls(rows, sizes, np.packbits(is_repeated), repeats, counts.shape[0])

    def matrix(self) -> Sparse:
        cells = np.ones(len(self.rows), self.repeats.dtype)
        cells[np.flatnonzero(np.unpackbits(self.is_repeated).view(np.bool_))] = self.repeats
        indptr = np.append(np.int32(0), np.cumsum(self.sizes, dtype=np.int32))
        shape = self.height, len(self.sizes)
        return sparse.csc_array((cells, self.rows.astype(np.int32), indptr), shape)


@dataclass(frozen=True)
class _BatchCounts:
    """All that is kept of one batch, under its own numbering of terms, words first."""

    counts: _Columns
    terms: Spans
    n_words: int
    spellings: list[Spellings]
    lengths: Ints
    distinct_words: Ints
    fingerprints: Hashes
    sketches: Sketches | None


def _count_all(
    texts: Iterable[Texts], recipe: Recipe, sieve: Sieve | None, copies: bool, workers: Workers
) -> "_Tally":
    tally = _Tally(workers)
    for batch in map_batches(partial(_count_batch, recipe, sieve, copies), texts, workers):
        tally.add(batch)
        progress.report("Counting words", tally.n_documents)
    lexicon_for(recipe).shrink(STREAM_MEMORY)
    give_back()
    return tally


def _survey(
    texts: Iterable[Texts],
    recipe: Recipe,
    workers: Workers,
    threshold: Threshold,
    margin: float,
    copies: bool,
) -> tuple[_Plan, Sieve]:
    """Settle the floor. A phrase that reaches it must fall in a bucket that is hit as often."""
    tally, hits = _Tally(workers), np.zeros(SIEVE_BUCKETS, np.uint32)
    for words, buckets in map_batches(partial(_survey_batch, recipe, copies), texts, workers):
        tally.add(words)
        np.add.at(hits, buckets, np.uint32(1))
        progress.report("Finding common phrases", tally.n_documents)
    plan = tally.plan(threshold, margin)
    return plan, sieve_of(np.flatnonzero(hits >= plan.floor))


def _survey_batch(recipe: Recipe, copies: bool, texts: Texts) -> tuple[_BatchCounts, Ints]:
    batch = ParsedBatch(texts, recipe, CORPUS_MEMORY)
    buckets = np.concatenate([buckets_of(terms) for terms, _, _ in batch.candidate_phrases()])
    return _counts_of(texts, batch, len(batch.terms), [], copies), buckets


def _count_batch(recipe: Recipe, sieve: Sieve | None, copies: bool, texts: Texts) -> _BatchCounts:
    batch = ParsedBatch(texts, recipe, CORPUS_MEMORY)
    n_words = len(batch.terms)
    return _counts_of(texts, batch, n_words, batch.phrases(sieve), copies)


def _counts_of(
    texts: Texts, batch: ParsedBatch, n_words: int, phrases: list[Occurrences], copies: bool
) -> _BatchCounts:
    spellings = [Spellings(batch.distinct_tokens, batch.uses, batch.token_terms)]
    for found in phrases:
        written = StringTable()
        ids = written.add(batch.written(found))
        term_ids = np.empty(len(written), np.int32)
        term_ids[ids] = found.term_ids
        spellings.append(Spellings(written.strings, np.bincount(ids), term_ids))
    return _BatchCounts(
        _Columns.of(batch.count(phrases)),
        batch.terms.strings,
        n_words,
        spellings,
        batch.lengths,
        batch.distinct_words,
        fingerprints_of(texts),
        sketch(texts, batch) if copies else None,
    )


def _in_columns(columns: Ints, width: int, part: tuple[_Columns, Ints]) -> Sparse:
    """A batch's rows of the final matrix. `columns` has the place of each term, or -1."""
    counts, term_ids = part
    targets = columns[term_ids]
    kept = np.flatnonzero(targets >= 0)
    order = kept[np.argsort(targets[kept])]
    rows = counts.matrix()[:, order].tocsr()
    cells = rows.data, targets[order].take(rows.indices), rows.indptr
    return sparse.csr_array(cells, shape=(counts.height, width))


def _narrowed(values: Ints) -> Ints:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def _notes_on_emptied(is_emptied: Bools, recipe: Recipe) -> tuple[str, ...]:
    """An export that drops line breaks makes a quotation of the whole reply."""
    count = int(is_emptied.sum())
    if recipe.quotes or count <= FEW_EMPTIED * len(is_emptied):
        return ()
    return (
        f"No word is left in {count:,} of the {len(is_emptied):,} documents, as quoted lines, "
        "mentions, URLs and numbers do not count. If authors begin their own lines with >, or "
        "the export lost its line breaks, add --quotes.",
    )


class _Tally:
    """Gathers batches under one numbering of terms."""

    def __init__(self, workers: Workers) -> None:
        self._threads = Workers(workers.jobs)  # what is gathered here stays on this machine
        self.n_documents = self._cells = 0
        self._memory = allowance()
        self._shelf = Shelf()
        self._terms = StringTable()
        self._frequencies: Ints = np.zeros(0, np.int64)
        self._is_phrase: Bools = np.zeros(0, np.bool_)
        self._spellings = SpellingTally()
        self._parts: list[tuple[_Columns, Ints]] = []
        self._lengths: list[Ints] = [np.zeros(0, np.int64)]
        self._distinct_words: list[Ints] = [np.zeros(0, np.int32)]
        self._fingerprints: list[Hashes] = [np.zeros(0, np.uint64)]
        self._copies: CopyFinder | None = None

    def add(self, batch: _BatchCounts) -> None:
        term_ids = self._terms.add(batch.terms)
        self._frequencies = grown(self._frequencies, len(self._terms))
        self._frequencies[term_ids] += batch.counts.sizes
        self._is_phrase = grown(self._is_phrase, len(self._terms))
        self._is_phrase[term_ids[batch.n_words :]] = True
        for spellings in batch.spellings:
            self._spellings.add(spellings.renumbered(term_ids))
        self._parts.append(self._shelf.keep((batch.counts, term_ids)))
        self._lengths.append(batch.lengths)
        self._distinct_words.append(batch.distinct_words)
        self._fingerprints.append(batch.fingerprints)
        if batch.sketches is not None:
            self._copies = self._copies or CopyFinder()
            self._copies.add(batch.sketches)
        self.n_documents += len(batch.lengths)
        self._cells += len(batch.counts.rows)
        if self._cells * BYTES_PER_CELL > self._memory:
            raise InputError(
                f"The first {self.n_documents:,} documents already need more than the available "
                f"{self._memory / 1e9:,.1f} GB of memory, which is the limit. Use part of them "
                "(--where), lower --ngrams, or use a larger machine."
            )
        if len(self._spellings) > MAX_SPELLINGS:
            raise InputError(
                f"The first {self.n_documents:,} documents hold more than {MAX_SPELLINGS:,} "
                "distinct words and phrases, which is the limit. Lower --ngrams or raise "
                "--min-docs if you count phrases, and check that the text is prose, not codes."
            )

    def plan(self, threshold: Threshold, margin: float) -> _Plan:
        documents = np.arange(self.n_documents)
        copy_of = self._copies.find(self._threads) if self._copies else documents
        originals = copy_of == documents
        floor = min(
            threshold.floor(self._word_use(chosen), margin)
            for chosen in (documents >= 0, originals)
        )
        fewest_rows = int(np.count_nonzero(originals) / margin)
        return _Plan(copy_of, floor, fewest_rows if threshold.is_default else None)

    def _word_use(self, chosen: Bools) -> WordUse:
        frequencies = self._frequencies.copy()
        start = 0
        for counts, term_ids in self._parts:
            left_out = ~chosen[start : start + counts.height]
            start += len(left_out)
            if left_out.any():
                cells = np.flatnonzero(left_out.take(counts.rows))
                ends = np.searchsorted(cells, np.cumsum(counts.sizes, dtype=np.int64))
                frequencies[term_ids] -= np.diff(ends, prepend=0)
        words = frequencies[~self._is_phrase]
        return WordUse(int(chosen.sum()), words, int(words.sum()))

    def finish(self, recipe: Recipe, plan: _Plan) -> TermCounts:
        floor, is_phrase = plan.floor, self._is_phrase[: len(self._terms)]
        notes = check_language(self._spellings.total().without_terms(is_phrase), recipe)
        lengths, fingerprints = np.concatenate(self._lengths), np.concatenate(self._fingerprints)
        notes += _notes_on_emptied((lengths == 0) & (fingerprints != 0), recipe)

        frequencies = self._frequencies[: len(self._terms)]
        word_floor = np.sort(frequencies[~is_phrase])[-ALWAYS_KEPT:].min(initial=floor)
        kept = np.flatnonzero(frequencies >= np.where(is_phrase, floor, word_floor))
        if recipe.ngrams == 1:
            floor = int(np.delete(frequencies, kept).max(initial=0)) + 1
        terms = self._terms.strings[kept].decode()
        order = sorted(range(len(terms)), key=terms.__getitem__)
        columns = np.full(len(self._terms), -1, np.int32)
        columns[kept[order]] = np.arange(len(kept))
        written = self._spellings.total().of_terms(kept[order])
        del self._terms, self._spellings, self._shelf  # the rare words make room for the matrix
        return TermCounts(
            self._stack(columns, len(kept), int(frequencies[kept].sum())),
            tuple(terms[i] for i in order),
            is_phrase[kept[order]],
            lengths,
            np.concatenate(self._distinct_words),
            fingerprints,
            plan.copy_of,
            notes,
            floor,
            plan.fewest_rows,
            written,
        )

    def _stack(self, columns: Ints, width: int, n_cells: int) -> Sparse:
        """Fill one CSR matrix from the end, freeing each batch's part once it is copied."""
        index_type = sparse.get_index_dtype(maxval=n_cells)
        cell_type = np.result_type(np.uint8, *{counts.repeats.dtype for counts, _ in self._parts})
        data, indices = np.empty(n_cells, cell_type), np.empty(n_cells, index_type)
        indptr = np.zeros(self.n_documents + 1, index_type)
        row, cell = self.n_documents, n_cells
        parts = (self._parts.pop() for _ in range(len(self._parts)))
        for part in self._threads.map(partial(_in_columns, columns, width), parts):
            cells = slice(cell - part.nnz, cell)
            data[cells], indices[cells] = part.data, part.indices
            row, cell = row - part.shape[0], cells.start
            indptr[row : row + len(part.indptr)] = part.indptr.astype(index_type) + cell
        return sparse.csr_array((data, indices, indptr), shape=(self.n_documents, width))
