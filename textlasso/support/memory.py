"""How much memory this process may use, and ways of giving it back."""

import ctypes
import sys
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import psutil
import pyarrow as pa

Value = TypeVar("Value")

OWN_CGROUPS, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
SLAB_BYTES = 40 << 20  # glibc hands back any allocation over 32 MB as soon as it is freed


def allowance() -> int:
    """In bytes: the machine's memory, or less if a container or a batch job is allowed less."""
    limits = [psutil.virtual_memory().total]
    for file in _limit_files():
        with suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(file.read_text()))
    return int(min(limits))


def _limit_files() -> list[Path]:
    """Of this process's control group and all those above it, in Linux's versions 1 and 2."""
    files = []
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own = Path(path.lstrip("/"))
            for group in own, *own.parents:
                if not controllers:
                    files.append(CGROUPS / group / "memory.max")
                elif "memory" in controllers.split(","):
                    files.append(CGROUPS / "memory" / group / "memory.limit_in_bytes")
    return files


def give_back() -> None:
    """Return freed memory to the system. glibc keeps its holes, and no large array fits in them."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def reuse_scratch() -> None:
    """glibc maps each large block anew, at a page fault every 4 KB, until it has freed a larger."""
    np.empty(30 << 20, np.uint8)


class Shelf:
    """Copies arrays into large slabs, each of which is freed with the last array in it.

    Thousands of small arrays that outlive their neighbours leave holes in the heap. Once freed
    they still count against the process, and no large array can use them.
    """

    def __init__(self) -> None:
        self._room = np.empty(0, np.uint8)

    def keep(self, value: Value) -> Value:
        """Takes a vector, or tuples and dataclasses that hold vectors."""
        kept: Any = value
        if isinstance(value, tuple):
            kept = tuple(map(self.keep, value))
        elif is_dataclass(kept) and not isinstance(kept, type):
            kept = replace(kept, **{f.name: self.keep(getattr(kept, f.name)) for f in fields(kept)})
        elif isinstance(value, np.ndarray):
            if value.nbytes > len(self._room):
                self._room = np.empty(max(SLAB_BYTES, value.nbytes), np.uint8)
            kept = self._room[: value.nbytes].view(value.dtype)
            kept[:] = value
            self._room = self._room[value.nbytes + -value.nbytes % 8 :]
        return cast(Value, kept)
