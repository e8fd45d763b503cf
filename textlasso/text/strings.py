"""Millions of short strings as spans of one byte array, and a table that numbers them.

A Python dict would need five times the memory, and would hold the GIL for every word.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from textlasso.support.arrays import Bools, Ints
from textlasso.support.jit import inner_kernel, kernel

Bytes: TypeAlias = NDArray[np.uint8]
Hashes: TypeAlias = NDArray[np.uint64]

# In each of eight bytes: the high bit, and what sets it when added to "a" or to "{".
_HIGH_BITS, _UP_FROM_A, _UP_FROM_PAST_Z = (
    np.uint64(byte * 0x0101010101010101) for byte in (128, 128 - 97, 128 - 123)
)
_MIX = np.uint64(0x9E3779B97F4A7C15)
# A table's slot is 16 bytes: 11 of a string, its length plus one, and its number. For a longer
# string it has a hash and _IS_LONG instead.
_LONGEST_IN_SLOT = 11
_IS_LONG, _NUMBER = np.uint64(255 << 56), np.uint64(0xFFFFFFFF)
# For each length up to 15, the bytes of two numbers that a string of that length fills.
_FILLED = np.tril(np.full((16, 16), 255, np.uint8), -1).view(np.uint64)
_BLOCK = 128  # strings whose slots are fetched together


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """numba compiles apart for writable and read-only arrays, so inputs are always the latter."""
    view = array.view()
    view.flags.writeable = False
    return view


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """`array` with room for `size` entries. It doubles, so that appending takes linear time."""
    if size <= len(array):
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


@dataclass(frozen=True)
class Spans:
    """String i is the UTF-8 in data[starts[i]:ends[i]]."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Spans":
        encoded = [string.encode(errors="replace") for string in strings]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        ends = np.cumsum(sizes)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), ends - sizes, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Ints | Bools | slice) -> "Spans":
        return Spans(self.data, self.starts[which], self.ends[which])

    def joined(self, separator: str) -> "Spans":
        """The same strings laid end to end, each followed by the ASCII `separator`."""
        sizes = self.ends - self.starts
        ends = np.cumsum(sizes + 1) - 1
        data = np.full(int(sizes.sum()) + len(self), ord(separator), np.uint8)
        _copy_spans(*self.arrays(), data)
        return Spans(data, ends - sizes, ends)

    def decode(self) -> list[str]:
        """Python strings, for words and phrases, which never hold a NUL."""
        return self.joined("\0").data.tobytes().decode().split("\0")[:-1]

    def may_hold(self, clue: str) -> Bools:
        """True for each string that holds `clue` in any ASCII case, and for few others."""
        found = np.empty(len(self), np.bool_)
        _find_spans(*self.arrays(), np.frombuffer(clue.lower().encode(), np.uint8), found)
        return found

    def hashes(self) -> Hashes:
        """The same in every process and on every run."""
        hashes = np.empty(len(self), np.uint64)
        _hash_spans(*self.arrays(), hashes)
        return hashes

    def arrays(self) -> tuple[Bytes, Ints, Ints]:
        return read_only(self.data), read_only(self.starts), read_only(self.ends)


class StringTable:
    """Numbers distinct strings from 0, in the order in which they first appear."""

    def __init__(self, expected: int = 0) -> None:
        """It grows as needed, but need not until it holds the `expected` number of strings."""
        self._size, slots = 0, 4 << (expected // 3).bit_length()
        self._slots = np.zeros((slots, 2), np.uint64)
        self._offsets = np.zeros(slots * 3 // 4 + 1, np.int64)
        self._pool = np.empty(8 * slots, np.uint8)

    def __len__(self) -> int:
        return self._size

    @property
    def strings(self) -> Spans:
        """Stays valid when more are added."""
        offsets = self._offsets[: self._size + 1]
        return Spans(self._pool[: offsets[-1]], offsets[:-1], offsets[1:])

    def add(self, strings: Spans) -> Ints:
        """The number of each string."""
        return self._numbers(strings, may_add=True)

    def find(self, strings: Spans) -> Ints:
        """The number of each string, or -1 if it was never added."""
        return self._numbers(strings, may_add=False)

    def _numbers(self, strings: Spans, may_add: bool) -> Ints:
        ids = np.empty(len(strings), np.int32)
        done, scratch = 0, np.empty((_BLOCK, 3), np.uint64)
        while True:
            table = self._slots, self._offsets, self._pool, scratch
            rest = *strings[done:].arrays(), ids[done:]
            added, self._size = _insert(*rest, table, self._size, may_add)
            done += added
            if done == len(strings):
                return ids
            self._make_room(int(strings.ends[done] - strings.starts[done]))

    def _make_room(self, next_size: int) -> None:
        self._pool = grown(self._pool, self._offsets[self._size] + next_size)
        if self._size == len(self._offsets) - 1:
            del self._slots
            larger = StringTable(self._size)
            larger.add(self.strings)
            self._slots, self._offsets, self._pool = larger._slots, larger._offsets, larger._pool


# These kernels allocate nothing. Without _nrt=False, counting references to the arrays that they
# pass to each other takes half of their time.
@inner_kernel()
def _load(data: Bytes, start: Any) -> np.uint64:
    """Unsigned indices spare numba's test for negative ones, and let these loads merge into one."""
    value = np.uint64(0)
    for i in range(8):
        value |= np.uint64(data[np.uint64(start) + np.uint64(i)]) << np.uint64(8 * i)
    return value


@inner_kernel()
def _up_to_eight(data: Bytes, start: Any) -> np.uint64:
    """Eight bytes as one number, with zeros for those past the end of the data."""
    if start + 8 <= len(data):
        return _load(data, start)
    value = np.uint64(0)
    for i in range(len(data) - start):
        value |= np.uint64(data[start + i]) << np.uint64(8 * i)
    return value


@inner_kernel()
def end_of_letters(data: Bytes, at: Any, stop: Any) -> Any:
    """Where a run of a to z ends. Eight bytes are judged at once, so a word takes no loop."""
    while at + 8 <= stop:
        eight = _load(data, at)
        low = eight & ~_HIGH_BITS  # so that no sum carries into the next byte
        others = (~(low + _UP_FROM_A) | (low + _UP_FROM_PAST_Z) | eight) & _HIGH_BITS
        if others:
            return at + np.int64(trailing_zeros(others) >> np.uint64(3))
        at += 8
    while at < stop and 97 <= data[np.uint64(at)] <= 122:
        at += 1
    return at


@inner_kernel()
def _hash(data: Bytes, start: Any, end: Any) -> np.uint64:
    """Multiplying mixes upwards and folding mixes downwards, so every bit counts in every bit."""
    value = np.uint64(end - start)
    for at in range(start, end, 8):
        value ^= _up_to_eight(data, at) << np.uint64(8 * max(0, 8 - (end - at)))
        for _ in range(2):
            value = (value ^ value >> np.uint64(32)) * _MIX
    return value ^ value >> np.uint64(32)


@kernel(_nrt=False)
def _hash_spans(data: Bytes, starts: Ints, ends: Ints, hashes: Hashes) -> None:
    for i in range(len(starts)):
        hashes[i] = _hash(data, starts[i], ends[i])


@kernel(_nrt=False)
def _find_spans(data: Bytes, starts: Ints, ends: Ints, clue: Bytes, found: Bools) -> None:
    """Compare the clue's first, middle and last bytes. With no branch, the loop is vectorised."""
    middle, last = len(clue) // 2, len(clue) - 1
    a, b, c = clue[0], clue[middle], clue[last]
    case = np.uint8(32 * (97 <= a <= 122 or 97 <= b <= 122 or 97 <= c <= 122))  # lowers a letter
    a, b, c = np.uint8(a | case), np.uint8(b | case), np.uint8(c | case)
    for i in range(len(starts)):
        hits = np.uint8(0)
        for at in range(starts[i], ends[i] - last):
            hits = np.uint8(  # `|=` would widen it to eight bytes
                hits
                | (np.uint8(data[np.uint64(at)] | case) == a)
                & (np.uint8(data[np.uint64(at + middle)] | case) == b)
                & (np.uint8(data[np.uint64(at + last)] | case) == c)
            )
        found[i] = hits


@kernel(_nrt=False)
def _copy_spans(data: Bytes, starts: Ints, ends: Ints, out: Bytes) -> None:
    """Copy the spans to `out`, stepping over one byte after each."""
    to = 0
    for i in range(len(starts)):
        start, size = starts[i], ends[i] - starts[i]
        for at in range(size):
            out[np.uint64(to + at)] = data[np.uint64(start + at)]
        to += size + 1


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, address: Any) -> Any:
    """Start to bring that memory into the cache, and do not wait for it."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer, number = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(fetch, [pointer, number(0), number(3), number(1)])  # to read, and to keep

    return types.void(types.uintp), generate


@kernel(_nrt=False)
def _insert(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    ids: Ints,
    table: tuple[Hashes, Ints, Bytes, Hashes],
    size: int,
    may_add: bool,
) -> tuple[Any, int]:
    """Number spans by linear probing until the table is full. Returns spans done, and its size.

    The time goes on waiting for memory. So most words are whole in their slots, and a block's
    slots are all sent for before any is read.
    """
    slots, offsets, pool, keys = table
    mask, one = np.uint64(len(slots) - 1), np.uint64(1)
    for block in range(0, len(starts), _BLOCK):
        count = np.uint64(min(_BLOCK, len(starts) - block))
        for k in range(count):
            start, end = starts[np.uint64(block) + k], ends[np.uint64(block) + k]
            length: Any = np.uint64(end - start)
            if length > _LONGEST_IN_SLOT:
                head, tail = _hash(data, start, end), _IS_LONG
            else:
                head = _up_to_eight(data, start) & _FILLED[length, 0]
                tail = _up_to_eight(data, start + 8) & _FILLED[length, 1]
                tail = tail << np.uint64(32) | (length + one) << np.uint64(56)
            mixed = (head ^ tail) * _MIX
            slot = (mixed ^ mixed >> np.uint64(32)) * _MIX >> np.uint64(32) & mask
            keys[k, 0], keys[k, 1], keys[k, 2] = head, tail, slot
            _prefetch(slots.ctypes.data + slot * np.uint64(16))
        for k in range(count):
            i, head, tail, slot = np.uint64(block) + k, keys[k, 0], keys[k, 1], keys[k, 2]
            while slots[slot, 1]:
                if (slots[slot, 0] ^ head) | (slots[slot, 1] & ~_NUMBER ^ tail) == 0:
                    known = np.int64(slots[slot, 1] & _NUMBER)
                    if tail != _IS_LONG or _are_equal(
                        data, starts[i], ends[i], pool, offsets[known], offsets[known + 1]
                    ):
                        break
                slot = slot + one & mask
            if not slots[slot, 1]:
                if not may_add:
                    ids[i] = -1
                    continue
                start, length, to = starts[i], ends[i] - starts[i], offsets[size]
                if size == len(offsets) - 1 or to + length > len(pool):
                    return np.int64(i), size
                for at in range(length):
                    pool[np.uint64(to + at)] = data[np.uint64(start + at)]
                offsets[size + 1] = to + length
                slots[slot, 0], slots[slot, 1] = head, tail | np.uint64(size)
                size += 1
            ids[i] = slots[slot, 1] & _NUMBER
    return len(starts), size


@inner_kernel()
def _are_equal(data: Bytes, start: Any, end: Any, other: Bytes, at: Any, stop: Any) -> Any:
    differences = np.uint64(end - start != stop - at)
    for i in range(min(end - start, stop - at)):
        differences |= data[np.uint64(start + i)] ^ other[np.uint64(at + i)]
    return not differences
