"""Arrays of strings in Arrow: building them, asking about them and cutting them into batches.

Values pass to and from Arrow here, as buffers. Its own converters (`pa.array`, `pa.scalar`,
`to_numpy`, `np.asarray`) import pandas, which would add a tenth of a second to every command.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textlasso.support.arrays import Bools, Floats, Ints

Strings: TypeAlias = Any  # an Arrow array of strings with no nulls; pyarrow ships no types

BATCH_BYTES = 4 << 20
# Follows each token of a document that came as a list, since such tokens may hold spaces.
TOKEN_END = "\x1f"


def strings(values: Iterable[str]) -> Strings:
    encoded = [value.encode(errors="replace") for value in values]  # JSON can hold half an emoji
    offsets = np.fromiter(chain([0], map(len, encoded)), np.int64, len(encoded) + 1).cumsum()
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def from_numpy(values: Bools | Ints) -> Any:
    is_bits = values.dtype == bool
    data = np.packbits(values, bitorder="little") if is_bits else np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def integers(array: Any) -> Ints:
    return np.asarray(np.from_dlpack(array), dtype=np.int64)


def floats(array: Any) -> Floats:
    return np.asarray(np.from_dlpack(array.cast(pa.float64())))


def bools(array: Any) -> Bools:
    return np.from_dlpack(array.cast(pa.uint8())).astype(bool)


def byte_lengths(cells: Strings) -> Ints:
    return integers(pc.binary_length(cells))


def is_blank(cells: Strings) -> Bools:
    blank: Bools = (byte_lengths(cells) == 0) | bools(pc.utf8_is_space(cells))
    return blank


def matching(cells: Strings, pattern: str) -> Bools:
    return bools(pc.match_substring_regex(cells, pattern))


def one_of(cells: Strings, values: Iterable[str]) -> Bools:
    return bools(pc.is_in(cells, strings(values)))


def keep_where(cells: Strings, wanted: Bools) -> Strings:
    return cells if wanted.all() else cells.filter(from_numpy(wanted))


def change_where(cells: Strings, chosen: Bools, values: Iterable[str]) -> Strings:
    return pc.replace_with_mask(cells, from_numpy(chosen), strings(values))


def take(cells: Strings, indices: Ints) -> Strings:
    return cells.take(from_numpy(np.asarray(indices, dtype=np.int64)))


def distinct(parts: Iterable[Strings]) -> tuple[Strings, Ints]:
    """The distinct values of all the parts, and each cell's place among them."""
    encoded = pa.concat_arrays([strings([]), *parts]).dictionary_encode()
    return encoded.dictionary, integers(encoded.indices)


def alphabetical_ranks(cells: Strings) -> Ints:
    """From 0 and without gaps, with one rank for equal cells."""
    return integers(pc.rank(cells, tiebreaker="dense")) - 1


def batch_slices(cells: Strings) -> Iterator[slice]:
    """Cut the cells into runs of about BATCH_BYTES."""
    lengths = byte_lengths(cells)
    batch = (np.cumsum(lengths) - lengths) // BATCH_BYTES
    starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    return map(slice, starts, [*starts[1:], len(cells)])


def as_batch(cells: Strings, run: slice) -> Strings:
    """A slice is copied, or it would drag its parent's memory along to a cluster's workers."""
    if run.stop - run.start < len(cells):
        cells = pa.concat_arrays([cells[run]])
    return cells.cast(pa.string())
