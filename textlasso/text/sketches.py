"""What is remembered of each text so that its copies can be found. copies.py has the rule.

A text is read as its letters alone, without case, and a key is the hash of its first so many.
It is also divided into pieces, at places that depend on the words there and on nothing before them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

from textlasso.support import arrow
from textlasso.support.arrays import Bools, Ints
from textlasso.support.jit import inner_kernel, kernel
from textlasso.text import trimmings
from textlasso.text.batches import Texts
from textlasso.text.occurrences import ParsedBatch
from textlasso.text.strings import Bytes, Hashes, Spans, read_only
from textlasso.text.tokens.splitting import Tokens

# People hit on the same shorter text by themselves, unless it shows that it was passed on.
FEWEST_WORDS = 7
FEWEST_WORDS_WITH_LINK = 3
LONGEST_ANSWER = 14  # words, with those that echo the question

LONGEST_PREAMBLE = 20  # words

# Sizes in words of the endings that may be overlooked, and of the bodies before them.
LONGEST_ENDING = 20  # a signature with an address
BODY_PER_WORD_SET_OFF = 1.25
BODY_PER_WORD_OF_CLAUSE = 3

SHORTEST_FORM = 20  # words
# Of a longer text, pieces with about this many words are kept. Their hashes decide which.
SAMPLED_WORDS = 96
# A piece is 32 bits: a hash, and in the lowest bits its number of words.
PIECE_SIZE = 31

# A cut can fall anywhere, so every text has a key at each of these numbers of bytes of letters.
# They lie 8% apart, and that much of a cut text's end goes unchecked.
RUNGS = read_only((40 * 1.08 ** np.arange(230)).astype(np.int64))
# In bytes of letters. Many shorter posts just trail off, or lack a full stop.
SHORTEST_MARKED_CUT = 56
SHORTEST_UNMARKED_CUT = 80
LENGTH_LIMITS = (139, 140, 279, 280)  # Twitter's, in characters, with or without a last space
OPENING = 24  # bytes of letters

_NOT_A_LETTER = regex.compile(r"[^\p{L}\0]")

_HASH, _POWER, _SIZE, _START = range(4)  # the columns of a table of words
_BASE = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Keys:
    """Several keys a text, laid end to end."""

    keys: NDArray[np.unsignedinteger[Any]]
    sizes: Ints

    @classmethod
    def joined(cls, parts: Iterable["Keys"]) -> "Keys":
        keys, sizes = zip(*((part.keys, part.sizes) for part in parts), strict=True)
        return cls(np.concatenate(keys), np.concatenate(sizes))

    def of(self, chosen: Bools) -> "Keys":
        if chosen.all():
            return self
        return Keys(self.keys[np.repeat(chosen, self.sizes)], self.sizes[chosen])

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes, dtype=np.int64) - self.sizes


@dataclass(frozen=True)
class Prefixes:
    """The keys of one batch of texts. A key of 0 stands for none."""

    letters: Ints  # how many bytes of them, less what may be the stump of a link
    whole: Hashes  # none if the text is too short to be taken for a copy
    opening: Hashes  # the first letters, which all copies share
    cut: Hashes  # the last rung of a text that may have been cut off
    has_ellipsis: Bools
    bodies: Keys  # the text, and the text less a signature
    doubtful_bodies: Keys  # the text less an ending that may or may not be the author's point
    rungs: Keys  # half a key each: see `with_rung_before`
    may_be_answer: Bools  # short, unsigned, and with no sign that it was passed on


@dataclass(frozen=True)
class Sketches:
    """One batch of texts."""

    prefixes: Prefixes
    words: Ints
    pieces: Keys


def with_rung_before(rungs: NDArray[Any]) -> Hashes:
    """Texts that agree at a rung agree at the one before, so 32 bits of each make a whole key."""
    keys = rungs.astype(np.uint64)
    keys[1:] |= keys[:-1] << np.uint64(32)
    return keys


def sketch(texts: Texts, batch: ParsedBatch) -> Sketches:
    tokens, n = batch.tokens, len(texts)
    letters = _letters_of(batch.distinct_tokens)
    table = np.empty((len(letters), 4), np.uint64)
    _hash_words(*letters.arrays(), table)

    first = _first_own_words(tokens)
    sizes, n_rungs = np.zeros((2, n), np.int64)
    whole, opening = np.zeros((2, n), np.uint64)
    # Pages that are never written are never allocated.
    n_letters = int(batch.uses @ (letters.ends - letters.starts))
    rungs = np.empty(n_letters // np.diff(RUNGS).min(), np.uint32)
    endings = np.zeros((n, LONGEST_ENDING + 1), np.uint64)
    _hash_texts(
        read_only(letters.data),
        table,
        (batch.token_ids, first, tokens.indptr[1:]),
        RUNGS,
        (sizes, opening, endings, rungs, n_rungs),
    )

    words = tokens.indptr[1:] - first
    short, passed_on = np.flatnonzero(words <= LONGEST_ANSWER), np.zeros(n, np.bool_)
    short_texts = arrow.take(texts, short)
    passed_on[short] = arrow.matching(short_texts, trimmings.IS_RETWEET) | (
        arrow.matching(short_texts, trimmings.HAS_LINK_OR_HASHTAG)
        & (words[short] >= FEWEST_WORDS_WITH_LINK)
    )
    comparable = ((words >= FEWEST_WORDS) | passed_on) & (sizes > 0)
    whole[comparable] = endings[comparable, 0]
    has_full_stop = arrow.matching(texts, trimmings.FULL_STOP)
    sure, doubtful = _endings_to_overlook(tokens, words * comparable, has_full_stop)
    # Hashtags are tokens only if the user asked to count them, and then they are no signature.
    if (is_hashtag := _is_hashtag(batch.distinct_tokens)).any():
        hashtags = np.append(-1, np.flatnonzero(is_hashtag[batch.token_ids]))
        after = tokens.indptr[1:] - 1 - hashtags[np.searchsorted(hashtags, tokens.indptr[1:]) - 1]
        has_none = np.arange(LONGEST_ENDING + 1) <= after[:, None]
        sure, doubtful = sure & has_none, doubtful & has_none

    marked = arrow.matching(texts, trimmings.ELLIPSIS) & (sizes >= SHORTEST_MARKED_CUT)
    unmarked = (sizes >= SHORTEST_UNMARKED_CUT) & ~has_full_stop
    # A cut at a known limit may happen to follow a full stop. A letter has up to three bytes.
    near = np.flatnonzero((sizes >= SHORTEST_UNMARKED_CUT) & (sizes <= 3 * max(LENGTH_LIMITS)))
    characters = arrow.integers(pc.utf8_length(arrow.take(texts, near)))
    unmarked[near] |= np.isin(characters, LENGTH_LIMITS)
    last_rung = np.searchsorted(RUNGS, sizes - trimmings.AFTER_CUT, side="right") - 1
    is_cut = np.flatnonzero((marked | unmarked) & comparable)
    cut = np.zeros(n, np.uint64)
    ladders = Keys(rungs[: n_rungs.sum()].copy(), n_rungs.astype(np.uint8))
    cut[is_cut] = with_rung_before(ladders.keys)[(ladders.starts + last_rung)[is_cut]]
    prefixes = Prefixes(
        (sizes - (trimmings.AFTER_CUT + 1) * (cut != 0)).astype(np.int32),
        whole,
        np.where(comparable, opening, np.uint64(0)),
        cut,
        marked,
        Keys(endings[sure], sure.sum(axis=1, dtype=np.uint8)),
        Keys(endings[doubtful], doubtful.sum(axis=1, dtype=np.uint8)),
        ladders,
        (words <= LONGEST_ANSWER) & ~passed_on & (sure.sum(axis=1) == 1),
    )
    return Sketches(prefixes, words.astype(np.int32), _pieces(batch, table[:, _HASH], first))


def _is_hashtag(words: Spans) -> Bools:
    found = words.ends > words.starts
    found[found] = words.data[words.starts[found]] == ord("#")
    return found


def _pieces(batch: ParsedBatch, hashes: Hashes, first: Ints) -> Keys:
    mixed = (hashes ^ (hashes >> np.uint64(29))) * _BASE
    tokens, stop = batch.tokens, batch.tokens.indptr[1:]
    # No punctuation parts a leading hashtag from the text, whose first piece it would spoil.
    first, tagged = first.copy(), np.flatnonzero(stop - first > SHORTEST_FORM)
    while len(tagged):
        starts = tokens.spans.starts[first[tagged]]
        has_sign = tokens.prose.data[np.stack([starts, (starts - 1).clip(min=0)])] == ord("#")
        tagged = tagged[has_sign.any(axis=0) & (stop[tagged] - first[tagged] > SHORTEST_FORM)]
        first[tagged] += 1
    pieces, sizes = np.empty(len(batch.token_ids) + 1, np.uint32), np.zeros(len(first), np.uint8)
    scratch = np.empty((int((stop - first).max(initial=0)) + 2, 2), np.uint64)
    _hash_pieces(mixed, (batch.token_ids, first, stop), tokens.linked, scratch, pieces, sizes)
    return Keys(pieces[: sizes.sum()].copy(), sizes)


def _letters_of(words: Spans) -> Spans:
    """The words without case, accents or signs. Most are plain a to z already."""
    signs = np.flatnonzero((words.data < ord("a")) | (words.data > ord("z")))
    odd = np.unique(np.searchsorted(words.ends, signs, side="right"))
    joined = normalize("NFKD", words[odd].joined("\0").data.tobytes().decode()).casefold()
    plain = np.frombuffer(_NOT_A_LETTER.sub("", joined).encode(), np.uint8)
    breaks = np.flatnonzero(np.append(0, plain) == 0) + len(words.data)
    starts, ends = words.starts.copy(), words.ends.copy()
    starts[odd], ends[odd] = breaks[:-1], breaks[1:] - 1
    return Spans(np.append(words.data, plain), starts, ends)


def _first_own_words(tokens: Tokens) -> Ints:
    """Each text's first token after its preamble."""
    prose, first = tokens.prose, tokens.indptr[:-1].copy()
    ends, long = prose.ends.copy(), np.diff(tokens.indptr) > LONGEST_PREAMBLE
    ends[long] = tokens.spans.starts[first[long] + LONGEST_PREAMBLE]
    sizes = _matched_bytes(Spans(prose.data, prose.starts, ends), trimmings.PREAMBLE)
    found = sizes > 0
    first[found] = np.searchsorted(tokens.spans.starts, prose.starts[found] + sizes[found])
    return first


def _words_in_trailers(tokens: Tokens, words: Ints) -> Ints:
    """The search is kept to the last words, lest a "thanks," make a trailer of all that follows."""
    prose, stop = tokens.prose, tokens.indptr[1:]
    starts, some = prose.ends.copy(), words > 0
    starts[some] = tokens.spans.starts[(stop - words.clip(max=LONGEST_ENDING + 1))[some]]
    # A match takes in the space after the text.
    sizes = _matched_bytes(Spans(prose.data, starts, prose.ends), trimmings.TRAILER) - 1
    trailers, found = np.zeros(len(words), np.int64), sizes > 0
    trailers[found] = stop[found] - np.searchsorted(
        tokens.spans.starts, (prose.ends - sizes)[found]
    )
    for pattern, fewest in (trimmings.ANSWERS_PROMPT, 1), (trimmings.STILL_TALKING, 5):
        # Compiling costs more than searching, and most batches have no long trailer.
        if len(signed := np.flatnonzero((trailers >= fewest) & (trailers < words))):
            last_of_body = tokens.spans.starts[(stop - trailers - 1)[signed]]
            tails = Spans(prose.data, last_of_body, prose.ends[signed])
            trailers[signed[_matched_bytes(tails, pattern) > 0]] = 0
    return trailers


def _matched_bytes(spans: Spans, pattern: str) -> Ints:
    """The size of the match in each span, with a space added at its end."""
    joined = spans.joined(" ")
    offsets = np.append(0, joined.ends + 1).astype(np.int64)
    texts = pa.LargeStringArray.from_buffers(len(spans), *map(pa.py_buffer, (offsets, joined.data)))
    # Asking where a match lies would start RE2's slow engine; cutting it out does not.
    return np.diff(offsets) - arrow.byte_lengths(pc.replace_substring_regex(texts, pattern, ""))


def _endings_to_overlook(tokens: Tokens, words: Ints, has_full_stop: Bools) -> tuple[Bools, Bools]:
    """Texts x endings of 0, 1, 2... words: the sure ones, and the doubtful."""
    ending = np.arange(LONGEST_ENDING + 1, dtype=np.int8)
    body = words.clip(max=np.iinfo(np.int8).max).astype(np.int8)[:, None] - ending
    fits = (body >= FEWEST_WORDS) & (ending > 0)
    trailer = _words_in_trailers(tokens, words)[:, None]

    looked_at = fits & ((ending < trailer) | ~has_full_stop[:, None])
    token = (tokens.indptr[1:, None] - ending)[looked_at]
    sign = tokens.prose.data[tokens.spans.ends[token - 1]]  # what follows the body
    set_off, is_clause = np.zeros((2, *fits.shape), np.bool_)
    set_off[looked_at] = (~tokens.linked[token] & (sign != ord(":"))) | np.isin(sign, [*b"\r\n"])
    is_clause[looked_at] = np.isin(sign, [*b".,;!?"])

    sure = fits & ((ending == trailer) | (set_off & (ending < trailer)))
    sure[:, 0] = words > 0
    doubtful = set_off & (body >= BODY_PER_WORD_SET_OFF * ending)
    doubtful &= ~is_clause | (body >= BODY_PER_WORD_OF_CLAUSE * ending)
    return sure, doubtful & ~sure


@kernel(_nrt=False)
def _hash_words(data: Bytes, starts: Ints, ends: Ints, table: Hashes) -> None:
    """A polynomial in the bytes, so that a text's hash is the same wherever its words divide."""
    for word in range(len(starts)):
        table[word, _HASH] = _extended(np.uint64(0), data, starts[word], ends[word])
        table[word, _START], table[word, _SIZE] = starts[word], ends[word] - starts[word]
        table[word, _POWER] = 1
        for _ in range(starts[word], ends[word]):
            table[word, _POWER] *= _BASE


@inner_kernel()
def _extended(key: np.uint64, data: Bytes, start: Any, end: Any) -> np.uint64:
    for at in range(start, end):
        key = key * _BASE + np.uint64(data[at])
    return key


@kernel(_nrt=False)
def _hash_texts(
    data: Bytes,
    table: Hashes,
    tokens: tuple[Ints, Ints, Ints],
    rung_sizes: Ints,
    out: tuple[Ints, Hashes, Hashes, NDArray[np.uint32], Ints],
) -> None:
    """Run one hash along each text, and note it at each rung and before each of the last words."""
    word_ids, first, stop = tokens
    sizes, opening, endings, rungs, n_rungs = out
    filled = 0
    for text in range(len(first)):
        size: Any = 0
        key, rung = np.uint64(0), 0
        next_rung, last = rung_sizes[0], stop[text] - 1
        for token in range(first[text], last + 1):
            word = np.uint64(word_ids[np.uint64(token)])  # unsigned, to spare a test for negatives
            start, after = np.int64(table[word, _START]), size + np.int64(table[word, _SIZE])
            while after >= next_rung:
                at_rung = _extended(key, data, start, start + next_rung - size)
                rungs[filled + rung] = at_rung * _BASE >> np.uint64(32)
                rung += 1
                next_rung = rung_sizes[rung]
            if size < OPENING:
                opening[text] = _extended(key, data, start, start + min(after, OPENING) - size)
            key, size = key * table[word, _POWER] + table[word, _HASH], after
            if last - token <= LONGEST_ENDING:
                endings[text, last - token] = key
        sizes[text], n_rungs[text] = size, rung
        filled += rung


@kernel(_nrt=False)
def _hash_pieces(
    hashes: Hashes,
    tokens: tuple[Ints, Ints, Ints],
    linked: Bools,
    marks: Hashes,
    pieces: NDArray[np.uint32],
    sizes: Ints,
) -> None:
    """A piece begins after punctuation, and at one word in 16, for texts that have none.

    Its hash is the sum over its pairs of neighbours. Both loops write first and then decide whether
    to move on, since a branch would be mispredicted at every piece.
    """
    word_ids, first, stop = tokens
    filled = 0
    for text in range(len(first)):
        words = stop[text] - first[text]
        if words < SHORTEST_FORM:
            continue
        total = before = n_marks = np.uint64(0)
        for token in range(np.uint64(first[text]), np.uint64(stop[text])):
            word = hashes[np.uint64(word_ids[token])]
            marks[n_marks, 0], marks[n_marks, 1] = total, token
            begins = np.uint64((not linked[token]) | (word >> np.uint64(60) == 1) | (n_marks == 0))
            n_marks += begins
            total += word * ((before & (begins - np.uint64(1))) | np.uint64(1))
            before = word >> np.uint64(7)
        marks[n_marks, 0], marks[n_marks, 1] = total, stop[text]
        start, chance = filled, np.uint64((SAMPLED_WORDS << 16) // words)
        for mark in range(np.int64(n_marks)):
            key = (marks[mark + 1, 0] - marks[mark, 0]) * _BASE
            size = min(marks[mark + 1, 1] - marks[mark, 1], np.uint64(PIECE_SIZE))
            pieces[filled] = (key >> np.uint64(32)) & ~np.uint64(PIECE_SIZE) | size
            drawn = (key >> np.uint64(16)) & np.uint64(0xFFFF) < chance
            filled += drawn & (size > 1) & (filled - start < SAMPLED_WORDS)
        sizes[text] = filled - start
