"""Arrow arrays of documents, cut to a size that bounds the memory of every later step."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textlasso.corpus import MAX_ROW_BYTES, PostTexts
from textlasso.support.arrow import BATCH_BYTES, as_batch, batch_slices, byte_lengths, strings, take
from textlasso.support.errors import InputError
from textlasso.support.memory import reuse_scratch
from textlasso.support.parallel import Workers
from textlasso.text.strings import Hashes, Spans

Texts: TypeAlias = Any  # a pyarrow array of strings; pyarrow ships no types
Answer = TypeVar("Answer")

to_arrow = strings


def spans_of(texts: Texts) -> Spans:
    """The bytes of the strings, not copied."""
    texts = texts.cast(pa.large_string())
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, 8 * texts.offset)
    return Spans(np.frombuffer(data or b"", np.uint8), offsets[:-1], offsets[1:])


def even_batches(arrays: Iterable[Texts]) -> Iterator[Texts]:
    """The same documents in arrays of a few MB, with missing ones made empty."""
    reuse_scratch()
    seen = 0
    for group in _gather(arrays):
        texts = pa.concat_arrays(group) if len(group) > 1 else group[0]
        _check_sizes(texts, seen)
        yield from (as_batch(texts, run) for run in batch_slices(texts))
        seen += len(texts)


def map_batches(
    task: Callable[[Texts], Answer], texts: Iterable[Texts], workers: Workers
) -> Iterator[Answer]:
    """The task's answer for each of the even batches."""
    if isinstance(texts, PostTexts):
        return texts.map(task, even_batches, workers)
    return workers.map(task, even_batches(texts))


def _gather(arrays: Iterable[Texts]) -> Iterator[list[Texts]]:
    """Join small arrays: each batch pays once for each of its distinct words."""
    group, size = [], 0
    for array in arrays:
        for chunk in array.chunks if isinstance(array, pa.ChunkedArray) else [array]:
            if len(chunk):
                texts = chunk.cast(pa.large_string())
                group.append(texts.fill_null("") if texts.null_count else texts)
                size += texts.nbytes
            if size > BATCH_BYTES // 2:
                yield group
                group, size = [], 0
    if group:
        yield group


def _check_sizes(texts: Texts, seen: int) -> None:
    sizes = byte_lengths(texts)
    if sizes.max() > MAX_ROW_BYTES:
        raise InputError(
            f"Document {seen + sizes.argmax() + 1:,} holds {sizes.max() / 2**20:,.1f} MB of text, "
            f"and the limit is {MAX_ROW_BYTES >> 20} MB. Split it into shorter documents, "
            "or look for an unclosed quotation mark that has run many rows together."
        )


def fingerprints_of(texts: Texts) -> Hashes:
    """Equal for texts that differ only in white space at their ends, and 0 for blank ones."""
    spans = spans_of(texts)
    hashes, filled = spans.hashes(), np.flatnonzero(spans.ends > spans.starts)
    edges = spans.data[np.stack([spans.starts[filled], spans.ends[filled] - 1])]
    padded = filled[((edges <= ord(" ")) | (edges > 127)).any(axis=0)]
    hashes[padded] = spans_of(pc.utf8_trim_whitespace(take(texts, padded))).hashes()
    return hashes
