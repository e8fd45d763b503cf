"""Keeps BLAS to one thread while we work.

Our dense products are small, and our own threads use the cores. After each product, BLAS's
other threads would spin for a while in wait of the next, and so take those cores away.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

_lock, _limit = Lock(), ExitStack()
_holders = 0


def one_blas_thread_from_the_start() -> None:
    """For a process of our own, before numpy loads. Then the other threads are never started."""
    for library in ("OPENBLAS", "MKL", "BLIS"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the last caller to leave is the one to lift it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


@cache
def _libraries() -> Any:
    """Finding them takes longer than a small fit."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
