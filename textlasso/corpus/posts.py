"""From the cells of the text columns to posts."""

import ast
import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow.compute as pc

from textlasso.corpus.cells.levels import tidied_and_keys
from textlasso.corpus.cells.missing import NULLS, REMOVED
from textlasso.corpus.table import Reading
from textlasso.support.arrays import Bools, Ints
from textlasso.support.arrow import (
    TOKEN_END,
    Strings,
    byte_lengths,
    change_where,
    is_blank,
    keep_where,
    matching,
    one_of,
    strings,
    take,
)
from textlasso.support.english import quote
from textlasso.support.errors import InputError

# Typed lists arrive as JSON, and pandas writes them into a CSV file as Python does.
_NESTED = r"""^(\[\s*(["'{\[\]]|null|-?\d+[,.])|\{\s*["'])"""
_ESCAPE = r"\\[\\'nrt]|\\x[0-9a-f][0-9a-f]"
_BYTES = rf"""^b('([ -&(-\[\]-~]|{_ESCAPE})*'|"([ !#-\[\]-~]|{_ESCAPE})*")$"""
_PADDING = 4  # bytes that a key may have lost: spaces, a full stop, or .0
_WORDS_A_TOKEN = 3  # on average. Longer items are sentences or paragraphs.

_Cite = Callable[[Strings, int], str]  # a cell and its place, for messages


class Posts:
    """The first rows that hold anything decide whether the columns hold lists of tokens."""

    def __init__(self, absent: Mapping[str, frozenset[str]], reading: Reading) -> None:
        """`absent` has each text column, with the keys that are missing in it."""
        self.absent, self.reading = absent, reading
        self.pretokenized = self.is_decided = False

    def join(
        self, columns: Sequence[Strings], rows: Ints, locate: Callable[[int], str]
    ) -> tuple[Strings, Bools]:
        """Each row's post, and whether nothing is left of it but a placeholder."""

        def cite(cells: Strings, index: int) -> str:
            return f"{quote(cells[index].as_py())} in {locate(int(rows[index]))}"

        parts, removed = [], np.zeros(len(rows), dtype=bool)
        for cells, absent in zip(columns, self.absent.values(), strict=True):
            placeholders = _is_removed(cells)
            removed |= placeholders
            gone = _has_key(cells, absent - {""})
            if len(columns) > 1:  # on its own a placeholder stays, for those who score every row
                gone |= placeholders | null_posts(cells)
            parts.append(self._from_bytes(_replaced(cells, gone, [""] * int(gone.sum()))))
        lists = [_lists(cells) for cells in parts]
        if not self.is_decided:
            self._decide(parts, lists, cite)
        first, *others = (
            self._from_lists(*each, cite) for each in zip(self.absent, parts, lists, strict=True)
        )
        for other in others:
            needs_gap = ~is_blank(first) & ~is_blank(other) & (not self.pretokenized)
            gaps = take(strings(["", "\n\n"]), needs_gap.astype(np.int64))
            first = pc.binary_join_element_wise(first, other, gaps)
        return first, removed & is_blank(first) if others else removed

    def _decide(self, parts: list[Strings], lists: list[dict[int, list[Any]]], cite: _Cite) -> None:
        filled = [int((~is_blank(cells)).sum()) for cells in parts]
        for name, cells, found, count in zip(self.absent, parts, lists, filled, strict=True):
            opaque = [index for index, items in found.items() if _pieces(items) is None]
            if opaque and 2 * len(found) > count:
                raise InputError(
                    f"Column {quote(name)} holds lists or records, not text: "
                    f"{cite(cells, opaque[0])}. "
                    "Give --text a column of texts, or of lists of words."
                )
        items = [item for found in lists for each in found.values() for item in each]
        self.is_decided = bool(items) or sum(filled) > sum(map(len, lists))
        self.pretokenized = (
            sum(filled) == sum(map(len, lists))
            and all(isinstance(item, str | None) for item in items)
            and sum(item.count(" ") + 1 for item in items if item) < _WORDS_A_TOKEN * len(items)
        )

    def _from_lists(
        self, name: str, cells: Strings, lists: dict[int, list[Any]], cite: _Cite
    ) -> Strings:
        pieces = {i: found for i, items in lists.items() if (found := _pieces(items)) is not None}
        chosen = np.zeros(len(cells), dtype=bool)
        chosen[list(pieces)] = True
        if not self.pretokenized:
            if any(pieces.values()):
                self.reading.note(
                    f"lists in {name}",
                    f"Column {quote(name)} holds lists. The texts in each were joined as one post.",
                )
            return _replaced(cells, chosen, ["\n".join(each) for each in pieces.values()])
        for index in np.flatnonzero(~chosen & ~is_blank(cells) & ~_is_removed(cells)):
            raise InputError(
                f"Column {quote(name)} holds lists of tokens, but also {cite(cells, int(index))}. "
                "Make it a list too, or leave it blank."
            )
        posts = ["".join(token + TOKEN_END for token in each) for each in pieces.values()]
        return _replaced(cells, chosen, posts)

    def _from_bytes(self, cells: Strings) -> Strings:
        """A script that writes `text.encode()` into a CSV file leaves b'caf\\xc3\\xa9'."""
        chosen = matching(cells, _BYTES)
        written = keep_where(cells, chosen).to_pylist()
        if written:
            self.reading.note("bytes", "Posts written as Python bytes (b'...') were decoded.")
        posts = [ast.literal_eval(each).decode(errors="replace") for each in written]
        return _replaced(cells, chosen, posts)


def _replaced(cells: Strings, chosen: Bools, values: list[str]) -> Strings:
    return change_where(cells, chosen, values) if values else cells


def null_posts(posts: Strings) -> Bools:
    """Nothing but NA or its like."""
    return _has_key(posts, NULLS)


def _is_removed(cells: Strings) -> Bools:
    return _has_key(cells, REMOVED)


def _has_key(cells: Strings, keys: frozenset[str]) -> Bools:
    """Keys cost too much to make for every post, so only those that are short enough get one."""
    longest = max((len(key.encode()) + _PADDING for key in keys), default=-1)
    found = byte_lengths(cells) <= longest
    found[found] = one_of(tidied_and_keys(keep_where(cells, found))[1], keys)
    return found


def _lists(cells: Strings) -> dict[int, list[Any]]:
    """The cells that hold a list, by position. A record counts as a list of one."""
    chosen = matching(cells, _NESTED)
    values = map(_literal, keep_where(cells, chosen).to_pylist())
    return {
        index: value if isinstance(value, list) else [value]
        for index, value in zip(np.flatnonzero(chosen).tolist(), values, strict=True)
        if isinstance(value, list | dict)
    }


def _literal(cell: str) -> Any:
    if cell.rstrip().endswith(("]", "}")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        failures = ValueError, TypeError, SyntaxError, MemoryError, RecursionError
        with suppress(*failures), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell)
    return None


def _pieces(items: list[Any]) -> list[str] | None:
    """The items' texts, if each is a string or, as in rich text, a record with a "text"."""
    pieces = [item.get("text", item) if isinstance(item, dict) else item for item in items]
    if not all(isinstance(piece, str | None) for piece in pieces):
        return None
    if {str, dict} <= set(map(type, items)):  # styles can change inside a word
        return ["".join(filter(None, pieces))]
    return [piece for piece in pieces if piece and not piece.isspace()]
