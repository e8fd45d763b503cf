"""Finds the words of documents, as spans of their bytes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textlasso.support.arrays import Bools, Ints
from textlasso.support.arrow import TOKEN_END, strings
from textlasso.support.jit import kernel
from textlasso.text.batches import Texts, spans_of
from textlasso.text.languages import HIDDEN_MARKS, SEGMENTED
from textlasso.text.strings import Bytes, Spans, end_of_letters
from textlasso.text.tokens.cleaning import clean
from textlasso.text.tokens.grammar import (
    BEGIN,
    CUT,
    EXTEND,
    EXTEND_AND_HOLD,
    GAP,
    HOLD,
    ONE_LETTER,
    SKIP,
    SPLIT_AT_HELD,
    WORD,
    tables,
)
from textlasso.text.tokens.rules import TokenRules
from textlasso.text.tokens.segmenting import segment

# A longer run is no word, and is given as an empty token.
MAX_TOKEN_BYTES = 300


@dataclass(frozen=True)
class Tokens:
    """The words, and any emoji, hashtags and mentions, of a batch of documents."""

    prose: Spans  # the cleaned documents, in their own case
    # The tokens, at the same offsets. Ours have their ASCII letters in lower case. The user's own
    # keep their case and their TOKEN_END, by which they are known wherever they are shown.
    spans: Spans
    linked: Bools  # whether only spaces or a hyphen stand between a token and the one before
    indptr: Ints  # where each document's tokens begin

    def erase(self, which: Ints) -> None:
        """An empty token has no term, and ends a phrase."""
        self.spans.ends[which] = self.spans.starts[which]


def tokenize(texts: Texts, rules: TokenRules) -> Tokens:
    return _given_tokens(texts) if rules.pretokenized else _words(texts, rules)


def _given_tokens(texts: Texts) -> Tokens:
    """Split at TOKEN_END, or in a document without it at white space."""
    texts = pc.replace_substring(texts.cast(pa.large_string()), "\0", "\ufffd")
    spaced = pc.replace_substring_regex(texts, r"[\s\pZ\v\x85]+", TOKEN_END)
    texts = pc.if_else(pc.match_substring(texts, TOKEN_END), texts, spaced)
    end, nothing = strings([TOKEN_END, ""])
    prose = spans_of(pc.binary_join_element_wise(texts, end, nothing))
    ends = np.flatnonzero(prose.data[: prose.ends.max(initial=0)] == ord(TOKEN_END)) + 1
    starts = np.append(0, ends)[:-1]
    spans = Spans(prose.data, starts, ends)[ends - starts > 1]
    indptr = np.append(0, np.searchsorted(spans.starts, prose.ends))
    linked = np.ones(len(spans) + 1, np.bool_)
    linked[indptr] = False
    tokens = Tokens(prose, spans, linked[:-1], indptr)
    tokens.erase(np.flatnonzero(spans.ends - spans.starts > MAX_TOKEN_BYTES))
    return tokens


def _words(texts: Texts, rules: TokenRules) -> Tokens:
    texts = clean(texts, rules)
    if rules.language in HIDDEN_MARKS:
        pattern, mark = HIDDEN_MARKS[rules.language]
        texts = pc.replace_substring_regex(texts, pattern, rf"\0{mark}")
    if rules.language in SEGMENTED:
        texts = segment(texts, rules)
    if spans_of(texts).starts[:1].any():  # the prose must start at byte 0, as its lowered copy does
        texts = pa.concat_arrays([texts])
    documents = spans_of(pc.ascii_lower(texts))
    indptr, size = np.zeros(len(texts) + 1, np.int64), len(documents.data)
    # Every byte could be a token, but that much room would be mapped anew for each batch.
    for room in size // 3 + int((documents.ends - documents.starts).max(initial=0)), size:
        starts, ends = (np.empty(room, np.int64) for _ in range(2))
        linked = np.empty(room, np.bool_)
        if _scan(*documents.arrays(), *tables(rules), starts, ends, linked, indptr):
            break
    found = slice(indptr[-1])
    spans = Spans(documents.data, starts[found], ends[found])
    return Tokens(spans_of(texts), spans, linked[found], indptr)


@kernel(_nrt=False)
def _scan(
    data: Bytes,
    document_starts: Ints,
    document_ends: Ints,
    classes: Bytes,
    moves: Bytes,
    starts: Ints,
    ends: Ints,
    linked: Bools,
    indptr: Ints,
) -> bool:
    """Run the state machine over each document's UTF-8, and record the tokens if there is room."""
    last, held, held_is_linked = -1, 0, False
    one_letter = moves[GAP, classes[97], 1]
    for document in range(len(document_starts)):
        state: Any = np.uint8(CUT)
        at, stop = document_starts[document], document_ends[document]
        if last + stop - at >= len(starts):
            return False
        while at < stop:
            code: Any = np.int64(data[np.uint64(at)])
            after = at + 1
            if code >= 0x80:
                width = 2 + (code >= 0xE0) + (code >= 0xF0)
                code &= 0x7F >> width
                while after < at + width and after < stop:
                    code = code << 6 | data[after] & 0x3F
                    after += 1
            kind = classes[np.uint64(code)]
            action, next_state = moves[state, kind, 0], moves[state, kind, 1]
            if action == SKIP:
                state, at = next_state, after
                continue
            if next_state <= ONE_LETTER:  # a short cut over plain letters, most of the text
                end = end_of_letters(data, after, stop)
                next_state, after = np.uint8(WORD) if end > after else next_state, end
            if action == BEGIN:
                last += 1
                starts[last], linked[last] = at, state < CUT
            elif action in (HOLD, EXTEND_AND_HOLD):
                held, held_is_linked = at, action == HOLD and state < CUT
            elif action != EXTEND:
                if action == SPLIT_AT_HELD:
                    ends[last] = held - 1
                last += 1
                starts[last], linked[last] = held, held_is_linked
            if action != HOLD:
                ends[last] = after
            state, at = next_state, after
            # And one over the plain words that follow, each after a single space.
            while state <= ONE_LETTER and at + 1 < stop and data[np.uint64(at)] == 32:
                end = end_of_letters(data, at + 1, stop)
                if end == at + 1:
                    break
                last += 1
                starts[last], ends[last], linked[last] = at + 1, end, True
                state, at = np.uint8(WORD) if end > at + 2 else one_letter, end
        indptr[document + 1] = last + 1
        for token in range(np.uint64(indptr[document]), np.uint64(last + 1)):
            if ends[token] - starts[token] > MAX_TOKEN_BYTES:
                ends[token] = starts[token]
    return True
