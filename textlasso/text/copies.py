"""Finds the texts that are copies of one another: retweets, form letters, a bot's messages.

Copies are one piece of evidence however often they were posted, and counted apart they make any
of their words look significant. They begin alike, once links, case, punctuation, numbers and a
leading greeting or "RT @name:" are set aside, and then they are

- equal, and at least 7 words long. People do give shorter answers independently ("the economy"),
  so those are copies only where an "RT", a link or a hashtag shows that they were passed on; or
- equal but for up to 20 words of signature, hashtags and handles; or
- the beginning of a longer text, cut off with an ellipsis after a dozen words or more.

Two more signs are doubtful: another short ending that is set off and has no full stop; and a cut
with no ellipsis, after some 20 words. They count unless more than 20 different unsigned texts open
in the same way, for that is a template, and its endings are what people had to say. In a template,
or where several different texts with one opening each recur, even equal texts of up to 14 words are
answers that echo a question.

So far the order of all the words decides: short posts from one template often differ in just the
word that takes a side. A form letter is known otherwise, wherever its personal part stands: five
or more different texts of like length share 20 words or more, which make up most of each. Fewer
may be replies that quote one passage, and what nearly the whole corpus shares is a prompt.

Sets cannot grow by chains. Each text joins the one body or form that most others share, and a set
of cut texts follows one longer text, so that it never joins two.

Only keys are tallied and no pairs compared, so a million copies cost no more than a million texts.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textlasso.support.arrays import Bools, Ints, ranges
from textlasso.support.memory import Shelf
from textlasso.support.parallel import Workers
from textlasso.text.sketches import (
    PIECE_SIZE,
    SHORTEST_FORM,
    Keys,
    Prefixes,
    Sketches,
    with_rung_before,
)
from textlasso.text.strings import Hashes, Spans, StringTable

# A retweet that is cut after names of every length makes about 15 different texts.
MOST_DOUBTFUL_VERSIONS = 20
FEWEST_RECURRING_ANSWERS = 3

FEWEST_VERSIONS_OF_FORM = 5
LEAST_SHARE_OF_FORM = 0.6  # of each text's words
LENGTH_TOLERANCE = 25  # words, either side of the median
SHARE_OF_PROMPT = 0.9  # of the different texts
ROUNDS = 3
PIECES_AT_ONCE = 500_000  # bounds the scratch memory


def _as_strings(keys: NDArray[Any]) -> Spans:
    edges = np.arange(len(keys) + 1) * keys.itemsize
    return Spans(np.ascontiguousarray(keys).view(np.uint8), edges[:-1], edges[1:])


def _numbered(keys: NDArray[Any]) -> Ints:
    """Equal keys get equal numbers, from 0 in the order in which they first appear."""
    return StringTable(len(keys)).add(_as_strings(keys)).astype(np.int64)


def first_of_each(keys: Ints | Hashes) -> Ints:
    """For each key, the position of the first that equals it."""
    numbers = _numbered(keys)
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))[numbers]


class CopyFinder:
    """Gathers the sketches of batches, and frees each kind of key once it has been used."""

    def __init__(self) -> None:
        self._shelves = [Shelf(), Shelf()]
        self._prefixes: list[Prefixes] = []
        self._pieces: list[Keys] = []
        self._words: list[Ints] = []

    def add(self, sketches: Sketches) -> None:
        self._prefixes.append(self._shelves[0].keep(sketches.prefixes))
        self._pieces.append(self._shelves[1].keep(sketches.pieces))
        self._words.append(self._shelves[1].keep(sketches.words))

    def find(self, threads: Workers) -> Ints:
        """For each text, the first text of its set of copies. It can be asked once."""
        copy_of, words = _copies_that_open_alike(self._prefixes), np.concatenate(self._words)
        for used in self._prefixes, self._words, self._shelves:
            used.clear()
        is_original = copy_of == np.arange(len(copy_of))
        texts, longest = _mostly_common(self._pieces, is_original, threads)
        pieces = Keys.joined(self._pieces)
        self._pieces.clear()
        # Texts gather by their longest recurring piece, so they can be taken in parts by it.
        n_parts = 1 + int(pieces.sizes[texts].sum()) // PIECES_AT_ONCE
        part_of = (longest >> PIECE_SIZE.bit_length()) % n_parts
        order = np.argsort(part_of.astype(np.min_scalar_type(n_parts)), kind="stable")
        parts = np.split(texts[order], np.flatnonzero(np.diff(part_of[order])) + 1)
        leaders, most = np.arange(len(copy_of)), SHARE_OF_PROMPT * is_original.sum()
        search = partial(_forms_among, pieces, pieces.starts, words)
        for part, forms in zip(parts, threads.map(search, parts), strict=True):
            is_letter = np.bincount(forms)[forms] <= most
            leaders[part[is_letter]] = part[forms[is_letter]]
        return leaders[copy_of]


def find_copies(batches: Iterable[Sketches], threads: Workers) -> Ints:
    finder = CopyFinder()
    for sketches in batches:
        finder.add(sketches)
    return finder.find(threads)


def _mostly_common(batches: Sequence[Keys], chosen: Bools, threads: Workers) -> tuple[Ints, Ints]:
    """The chosen texts that are mostly recurring pieces, and the longest of those in each."""
    parts = np.split(chosen, np.cumsum([len(batch.sizes) for batch in batches])[:-1])
    recurs = _recurring(batches, parts)

    def look(batch: tuple[Keys, Bools]) -> tuple[Bools, Ints]:
        pieces, among = batch
        shared = recurs.take(_slots(pieces.keys, recurs))
        found = among & _is_mostly(pieces, shared)
        return found, _greatest(pieces, _precedence(pieces.keys) * shared)[found]

    found, longest = zip(*threads.map(look, zip(batches, parts, strict=True)), strict=True)
    return np.flatnonzero(np.concatenate(found)), np.concatenate(longest)


def _recurring(batches: Sequence[Keys], chosen: Sequence[Bools]) -> Bools:
    """A table is far quicker than a search, and what it lets through by chance is checked later."""
    sizes = [int(batch.sizes[part].sum()) for batch, part in zip(batches, chosen, strict=True)]
    keys = np.empty(sum(sizes), np.uint32)
    for batch, part, room in zip(batches, chosen, np.split(keys, np.cumsum(sizes)), strict=False):
        room[:] = batch.of(part).keys
    keys.sort()
    bits = min(max(len(keys).bit_length(), 8), 32 - PIECE_SIZE.bit_length())
    recurs, lag = np.zeros(1 << bits, np.bool_), FEWEST_VERSIONS_OF_FORM - 1
    for start in range(0, len(keys), PIECES_AT_ONCE):
        some = keys[start : start + PIECES_AT_ONCE + lag]
        recurs[_slots(some[lag:][some[lag:] == some[:-lag]], recurs)] = True
    return recurs


def _slots(keys: NDArray[Any], table: Bools) -> NDArray[Any]:
    return np.asarray((keys >> PIECE_SIZE.bit_length()) & (len(table) - 1))


def _precedence(keys: NDArray[Any]) -> Ints:
    """Longer pieces come first, and their hashes settle ties."""
    return np.asarray(((keys & PIECE_SIZE).astype(np.int64) << 32) | keys)


def _greatest(pieces: Keys, values: Ints) -> Ints:
    """Of each text's pieces' values, or 0 if it has none."""
    greatest, some = np.zeros(len(pieces.sizes), np.int64), pieces.sizes > 0
    greatest[some] = np.maximum.reduceat(values, pieces.starts[some])
    return greatest


def _is_mostly(pieces: Keys, shared: Bools) -> Bools:
    """Whether the shared pieces are long enough for a form, and make up most of each text."""
    words, some = pieces.keys & PIECE_SIZE, pieces.sizes > 0
    starts = pieces.starts[some]
    in_shared, in_all = (
        np.add.reduceat(part, starts, dtype=np.uint32) for part in (words * shared, words)
    )
    some[some] = (in_shared >= SHORTEST_FORM) & (in_shared >= LEAST_SHARE_OF_FORM * in_all)
    return some


def _forms_among(pieces: Keys, starts: Ints, words: Ints, texts: Ints) -> Ints:
    sizes = pieces.sizes[texts]
    return _forms(Keys(pieces.keys[ranges(starts[texts], sizes)], sizes), words[texts])


def _forms(pieces: Keys, words: Ints) -> Ints:
    """For each text, the first that fills in the same form.

    Texts gather by their longest recurring piece, and the form is what most of a gathering hold.
    Several letters may share that piece, so those left over try again with their next longest.
    """
    texts = np.arange(len(words))
    forms, is_left = texts.copy(), np.ones(len(words), np.bool_)
    owners = np.repeat(texts << 32, pieces.sizes)
    # In order within each text, so that repeats are neighbours: such a text is still one holder.
    ordered = np.sort(owners | pieces.keys)
    pieces, once = Keys(ordered.astype(np.uint32), pieces.sizes), np.diff(ordered, prepend=-1) > 0
    piece, untried = _numbered(pieces.keys), _precedence(pieces.keys)
    for _ in range(ROUNDS):
        is_held = np.repeat(is_left, pieces.sizes)
        recurs = np.bincount(piece, once & is_held) >= FEWEST_VERSIONS_OF_FORM
        longest = _greatest(pieces, untried * (is_held & recurs[piece]))
        untried *= untried != np.repeat(longest, pieces.sizes)
        gathering = first_of_each(np.where(longest > 0, longest, -1 - texts))
        large = np.bincount(gathering)[gathering] >= FEWEST_VERSIONS_OF_FORM
        gathered = texts[large]
        counted = once[np.repeat(large, pieces.sizes)]
        fitting = gathered[_fit(pieces.of(large), counted, words[large], gathering[large])]
        forms[fitting] = fitting[first_of_each(gathering[fitting])]
        is_left[fitting] = False
    return forms


def _fit(pieces: Keys, counted: Bools, words: Ints, gathering: Ints) -> Bools:
    """Which texts fill in their gathering's form, if enough do."""
    sizes = np.bincount(gathering)[gathering]
    pair = _numbered(np.repeat(gathering << 32, pieces.sizes) | pieces.keys)
    in_form = np.bincount(pair, counted)[pair] > np.repeat(sizes / 2, pieces.sizes)
    ordered = np.sort(gathering << 32 | words)
    median = ordered[np.searchsorted(ordered, gathering << 32) + sizes // 2].astype(np.int32)
    fits = _is_mostly(pieces, in_form) & (np.abs(words - median) <= LENGTH_TOLERANCE)
    fits &= np.bincount(gathering, fits)[gathering] >= FEWEST_VERSIONS_OF_FORM
    return np.asarray(fits)


def _copies_that_open_alike(batches: Sequence[Prefixes]) -> Ints:
    opening = np.concatenate([batch.opening for batch in batches])
    copy_of = np.arange(len(opening))
    # Most texts open like no other, and need no further look.
    first = first_of_each(opening)
    suspect = (np.bincount(first)[first] > 1) & (opening != 0)
    if not suspect.any():
        return copy_of
    cuts = np.cumsum([len(batch.opening) for batch in batches])[:-1]

    def column(name: str) -> NDArray[Any]:
        return np.compress(suspect, np.concatenate([getattr(batch, name) for batch in batches]))

    def keys(name: str) -> Iterator[Keys]:
        for batch, chosen in zip(batches, np.split(suspect, cuts), strict=True):
            yield getattr(batch, name).of(chosen)

    equal_to, bodies = first_of_each(column("whole")), Keys.joined(keys("bodies"))
    has_ellipsis, opens_as = column("has_ellipsis"), first[suspect]
    versions = (equal_to == np.arange(len(equal_to))) & (bodies.sizes == 1) & ~has_ellipsis
    is_free = np.bincount(opens_as, versions)[opens_as] <= MOST_DOUBTFUL_VERSIONS

    bodies = Keys.joined([bodies, Keys.joined(keys("doubtful_bodies")).of(is_free)])
    owners = np.repeat(np.append(equal_to, equal_to[is_free]), bodies.sizes)
    sets = first_of_each(_commonest_bodies(bodies.keys, owners, len(equal_to))[equal_to])

    cut = np.where(has_ellipsis | is_free, column("cut"), np.uint64(0))
    by_length = np.argsort(column("letters"), kind="stable")
    sets = _joined(sets, _longest_continuations(cut, keys("rungs"), by_length), by_length)

    recurring = np.bincount(opens_as, np.bincount(first_of_each(sets), minlength=len(sets)) > 1)
    is_template = ~is_free | (recurring[opens_as] >= FEWEST_RECURRING_ANSWERS)
    answers = np.flatnonzero(is_template & column("may_be_answer"))
    sets[answers] = -1 - answers
    copy_of[suspect] = np.flatnonzero(suspect)[first_of_each(sets)]
    return copy_of


def _commonest_bodies(bodies: Hashes, owners: Ints, n_texts: int) -> Ints:
    """For each text, a number for the body that it shares with the most texts."""
    _, body, texts = np.unique(bodies, return_inverse=True, return_counts=True)
    best = np.zeros(n_texts, np.int64)
    np.maximum.at(best, owners, texts[body] * len(texts) + body)
    return best


def _longest_continuations(cut: Hashes, rungs: Iterable[Keys], by_length: Ints) -> Ints:
    """For each cut text, the longest text that begins with it; for any other, itself."""
    wanted = StringTable()
    which, ranks = wanted.add(_as_strings(cut)), np.argsort(by_length)
    longest = np.zeros(len(wanted), np.int64)
    start = 0
    for part in rungs:
        owners = np.repeat(ranks[start : start + len(part.sizes)], part.sizes)
        places = wanted.find(_as_strings(with_rung_before(part.keys)))
        found = np.flatnonzero(places >= 0)
        np.maximum.at(longest, places[found], owners[found])
        start += len(part.sizes)
    return by_length[np.where(cut == 0, ranks, longest[which])]


def _joined(sets: Ints, continuations: Ints, by_length: Ints) -> Ints:
    """Join each set to that of the longest text which continues one of its own."""
    ranks = np.argsort(by_length)
    longest = np.zeros(len(sets), np.int64)
    np.maximum.at(longest, sets, ranks[continuations])
    # Each step leads to a longer text or stays, so this ends.
    leaders = by_length[longest[sets]]
    while not np.array_equal(further := leaders[leaders], leaders):
        leaders = further
    return leaders
