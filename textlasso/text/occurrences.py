"""Where each term stands in a batch of documents. Counts and excerpts are both read from this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from textlasso.support.arrays import Ints, Sparse
from textlasso.support.arrow import strings
from textlasso.support.jit import kernel
from textlasso.text.batches import Texts
from textlasso.text.exclusions import tokens_within
from textlasso.text.lexicon import BARRED, KEPT, lexicon_for
from textlasso.text.recipe import Recipe
from textlasso.text.strings import Bytes, Spans, StringTable
from textlasso.text.tokens.folding import fold
from textlasso.text.tokens.splitting import tokenize

# How many tokens a process remembers: all that recur while counting a corpus, and fewer while
# scoring a stream, whose memory must stay flat.
CORPUS_MEMORY = 1_000_000
STREAM_MEMORY = 250_000

_USUAL_DISTINCT = 1 << 16  # more than most batches have

MAX_SKIPPED_IN_PHRASE = 2  # enough for "state of the union"

# Most phrases occur once and are never wanted. A sieve has one bit for each of these buckets,
# set if a wanted phrase hashes to it: it passes all of those, and few others.
SIEVE_BUCKETS = 1 << 24
Sieve: TypeAlias = Bytes


def buckets_of(phrases: Spans) -> Ints:
    return (phrases.hashes() % SIEVE_BUCKETS).astype(np.int32)


def sieve_of(buckets: Ints) -> Sieve:
    sieve = np.zeros(SIEVE_BUCKETS // 8, np.uint8)
    np.bitwise_or.at(sieve, buckets >> 3, (1 << (buckets & 7)).astype(np.uint8))
    return sieve


@dataclass(frozen=True)
class Occurrences:
    """The occurrences of terms of one length, in the order of the text."""

    term_ids: Ints
    first: Ints  # the index of each one's first token
    last: Ints


class ParsedBatch:
    """A batch of documents as tokens and terms. The `known` terms are numbered first, in order."""

    def __init__(
        self, texts: Texts, recipe: Recipe, memory: int, known: Sequence[str] = ()
    ) -> None:
        self._longest = recipe.ngrams
        self._lexicon = lexicon_for(recipe)
        self.tokens = tokenize(texts, recipe)
        stems = self._look_up(memory)
        if recipe.cut:
            self._cut_passages(stems, recipe)
            stems = self._look_up(memory)

        self.terms = StringTable(len(known) + 2 * len(stems))
        self.terms.add(Spans.of(known))
        self.token_terms = np.full(len(self._fates), -1, np.int32)  # -1 where the token has none
        self.token_terms[self._fates == KEPT] = self.terms.add(stems)

    @property
    def words(self) -> Occurrences:
        term_ids = self.token_terms.take(self.token_ids)
        kept = np.flatnonzero(term_ids >= 0)
        return Occurrences(term_ids[kept], kept, kept)

    def _look_up(self, memory: int) -> Spans:
        """Number the distinct tokens and learn their fates. Returns the stems of those kept."""
        distinct = StringTable(min(len(self.tokens.spans), _USUAL_DISTINCT))
        self.token_ids = distinct.add(self.tokens.spans)
        self.distinct_tokens = distinct.strings
        self._fates, stems = self._lexicon.look_up(self.distinct_tokens, memory)
        return stems

    def _cut_passages(self, stems: Spans, recipe: Recipe) -> None:
        kept = self._fates == KEPT
        names = np.empty(len(kept), object)
        names[kept] = stems.decode()
        names[~kept] = [fold(token, recipe) for token in self.distinct_tokens[~kept].decode()]
        passages = self._lexicon.passages
        self.tokens.erase(tokens_within(passages, self.tokens, self.token_ids, names.tolist()))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.tokens.indptr)

    def candidate_phrases(self) -> Iterator[tuple[Spans, Ints, Ints]]:
        """For each length from two up: the phrases' terms, first tokens and last tokens."""
        if self._longest == 1:
            return
        words = self.words
        kept = words.first
        breaks = np.cumsum(~self.tokens.linked | (self._fates == BARRED).take(self.token_ids))
        apart = (np.diff(breaks[kept]) > 0) | (np.diff(kept) > MAX_SKIPPED_IN_PHRASE + 1)
        run = np.append(0, np.cumsum(apart))[: len(kept)]
        # With the stems laid end to end, the term of any phrase is one span of them.
        stems = self.terms.strings[words.term_ids].joined(" ")
        excluded = np.zeros(len(kept), np.bool_)
        for more in range(1, self._longest):
            head = np.flatnonzero(run[:-more] == run[more:])
            terms = Spans(stems.data, stems.starts[head], stems.ends[head + more])
            if len(self._lexicon.excluded_phrases):
                excluded = excluded[:-1] | excluded[1:]  # and so is a phrase that holds one
                excluded[head] |= np.isin(terms.hashes(), self._lexicon.excluded_phrases)
                terms, head = terms[~excluded[head]], head[~excluded[head]]
            yield terms, kept[head], kept[head + more]

    def phrases(self, sieve: Sieve | None) -> list[Occurrences]:
        """The phrases that pass the sieve. Their terms are added to `terms`."""
        found = []
        for terms, first, last in self.candidate_phrases():
            if sieve is not None:
                buckets = buckets_of(terms)
                passed = np.flatnonzero(sieve[buckets >> 3] >> (buckets & 7) & 1)
                terms, first, last = terms[passed], first[passed], last[passed]
            found.append(Occurrences(self.terms.add(terms), first, last))
        return found

    def written(self, found: Occurrences) -> Spans:
        """The text of each occurrence, with any stop words inside it."""
        spans = self.tokens.spans
        return Spans(spans.data, spans.starts[found.first], spans.ends[found.last])

    @property
    def uses(self) -> Ints:
        """How often each distinct token occurs."""
        return self._counted_words.uses

    @property
    def distinct_words(self) -> Ints:
        """In each document."""
        return np.diff(self._counted_words.indptr)

    def count(self, phrases: list[Occurrences]) -> Sparse:
        """Documents x `terms`, in CSC form."""
        width = len(self.terms)
        counts = self._counted_words.matrix(width)
        for found in phrases:
            starts = np.searchsorted(found.first, self.tokens.indptr)
            counts += _count(found.term_ids, starts, np.arange(width, dtype=np.int32)).matrix(width)
        return counts

    @cached_property
    def _counted_words(self) -> "_Counted":
        return _count(self.token_ids, self.tokens.indptr, self.token_terms)


@dataclass(frozen=True)
class _Counted:
    cells: Ints
    columns: Ints
    indptr: Ints
    uses: Ints  # of each id, in all the documents

    def matrix(self, width: int) -> Sparse:
        shape = len(self.indptr) - 1, width
        return sparse.csr_array((self.cells, self.columns, self.indptr), shape=shape).tocsc()


def _count(ids: Ints, starts: Ints, term_of: Ints) -> _Counted:
    """`starts` says where each document's ids begin."""
    cells, columns = (np.empty(len(ids) + 1, np.int32) for _ in range(2))
    indptr, uses = np.zeros(len(starts), np.int32), np.zeros(len(term_of), np.int32)
    totals = np.zeros(term_of.max(initial=0) + 2, np.int32)
    _count_terms(ids, starts, term_of, totals, (cells, columns, indptr, uses))
    return _Counted(cells[: indptr[-1]], columns[: indptr[-1]], indptr, uses.astype(np.int64))


@kernel(_nrt=False)
def _count_terms(
    ids: Ints, starts: Ints, term_of: Ints, totals: Ints, out: tuple[Ints, Ints, Ints, Ints]
) -> None:
    """Fill a CSR matrix. A term's total is one place up, so that -1, no term, needs no branch."""
    cells, columns, indptr, uses = out
    filled: Any = np.uint64(0)
    for document in range(len(starts) - 1):
        first = filled
        totals[0] = 1
        for at in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            term = term_of[np.uint32(ids[at])]
            uses[np.uint32(ids[at])] += 1
            columns[filled] = term
            filled += np.uint64(totals[np.uint32(term + 1)] == 0)
            totals[np.uint32(term + 1)] += 1
        for cell in range(first, filled):
            place = np.uint32(columns[cell] + 1)
            cells[cell], totals[place] = totals[place], 0
        indptr[document + 1] = filled


def sieve_for(terms: Sequence[str]) -> Sieve:
    return sieve_of(buckets_of(Spans.of(term for term in terms if " " in term)))


def terms_of(word_or_phrase: str, recipe: Recipe) -> list[str]:
    """The terms that stand for this text: one phrase if the recipe makes it one, else its stems."""
    batch = ParsedBatch(strings([word_or_phrase]), recipe, CORPUS_MEMORY)
    stems = batch.terms.strings[batch.words.term_ids].decode()
    whole = " ".join(stems)
    if any(whole in terms.decode() for terms, _, _ in batch.candidate_phrases()):
        return [whole]
    return list(dict.fromkeys(stems))
