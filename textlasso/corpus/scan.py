"""An opened source: its tables read as one, with row numbers that run on from file to file."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from threading import Event
from typing import TypeVar

import numpy as np

from textlasso.corpus.cells.columns import Cells
from textlasso.corpus.cells.levels import level_key, tidy
from textlasso.corpus.options import ReadOptions, Selection
from textlasso.corpus.posts import Posts
from textlasso.corpus.roles import assign_roles, position, wanted_names
from textlasso.corpus.sources import Source, open_tables
from textlasso.corpus.table import MAX_ROW_BYTES, Chunk, Reading, Table, row_too_long
from textlasso.support.arrays import Bools, Ints
from textlasso.support.arrow import BATCH_BYTES, Strings, byte_lengths
from textlasso.support.english import listing, quote
from textlasso.support.errors import InputError
from textlasso.support.parallel import Workers

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_DOUBTS = ("sheet", "title", "encoding")


class Scan:
    def __init__(self, source: Source, selection: Selection, options: ReadOptions) -> None:
        self.reading = Reading(options, wanted_names(selection))
        self.tables = open_tables(source, self.reading)
        first, others = self.tables[0], len(self.tables) - 1
        self.name = f"{first.name} and {others} more" if others else first.name
        try:
            self.roles = assign_roles(first, selection)
        except InputError as error:  # the choice of sheet or header may be the cause
            causes = [self.reading.notes.get(topic) for topic in _DOUBTS]
            raise InputError(" ".join(filter(None, [str(error), first.hint, *causes]))) from None
        self._note_twins()
        marks = {table.decimal_mark for table in self.tables}
        self.decimal_mark = first.decimal_mark if len(marks) == 1 else None
        self._files = [path for table in self.tables for path in table.files]
        self._stamps = self._stamp()
        # In the joint numbering: the first row of each table that has been reached, and the end.
        self._starts = [first.first_row]
        self._digests: dict[Path, str] = {}
        self.is_shared = False  # whether a cluster's workers have read any of the tables
        absent = {name: self._absent(name) for name in self.roles.texts}
        self._posts = Posts(absent, self.reading)

    @property
    def pretokenized(self) -> bool:
        """Known once the first posts are read."""
        return self._posts.pretokenized

    def posts(
        self, columns: Sequence[str] = (), table: int | None = None
    ) -> Iterator[tuple[Chunk, Bools]]:
        """Chunks of the posts and then the `columns`, each with which of its posts were removed.

        One `table` can be asked for once those before it have been numbered.
        """
        count = len(self.roles.texts)
        for chunk in self._chunks([*self.roles.texts, *columns], table):
            posts, removed = self._posts.join(chunk.cells[:count], chunk.rows, self.locate)
            yield Chunk(chunk.rows, [posts, *chunk.cells[count:]], chunk.skipped), removed

    def cells(self, name: str, parts: Iterable[Strings], rows: Ints) -> Cells:
        return Cells(name, parts, rows, self._absent(name))

    def value_labels(self, name: str) -> dict[str, str]:
        """What the column's codes stand for, in the formats that say."""
        found = (t.value_labels.get(t.columns[position(t, name)], {}) for t in self.tables)
        return {code: tidy(label) for labels in found for code, label in labels.items()}

    def _absent(self, name: str) -> frozenset[str]:
        """The keys that --missing names for a column. A code and its label are one value."""
        keys = self.roles.missing[None] | self.roles.missing.get(name, set())
        pairs = [{code, level_key(label)} for code, label in self.value_labels(name).items()]
        return frozenset(keys.union(*(pair for pair in pairs if pair & keys)))

    def _chunks(self, columns: Sequence[str], only: int | None = None) -> Iterator[Chunk]:
        if not only:
            self._check_unchanged()
        chosen = range(len(self.tables)) if only is None else [only]
        positions = {i: [position(self.tables[i], name) for name in columns] for i in chosen}
        for index in chosen:
            for chunk in self.numbered(index, self.tables[index].read(positions[index])):
                sizes = sum(map(byte_lengths, chunk.cells), np.zeros_like(chunk.rows))
                for row in chunk.rows[sizes > MAX_ROW_BYTES]:
                    raise row_too_long(f"The post in {self.locate(int(row))}")
                yield chunk

    def numbered(self, table: int, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """All the chunks of a table, from its own numbering to the joint one."""
        last, shift = self._starts[table] - 1, self._starts[table] - self.tables[table].first_row
        for chunk in chunks:
            rows = chunk.rows + shift
            skipped = {why: [row + shift for row in each] for why, each in chunk.skipped.items()}
            last = max([last, *rows[-1:].tolist(), *(each[-1] for each in skipped.values())])
            yield Chunk(rows, chunk.cells, skipped)
        self._starts[table + 1 : table + 2] = [last + 1]

    def split(self, rows: Ints) -> Iterator[Ints]:
        """Rising rows, dealt to their tables and in those tables' own numbering."""
        parts = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        for part, start, table in zip(parts, self._starts, self.tables, strict=False):
            yield part - start + table.first_row

    def on_workers(
        self, task: Callable[["Scan", Item], Answer], items: Iterable[Item], workers: Workers
    ) -> Iterator[Answer | None]:
        """For each table and its item, the task's answer from a worker that opened the file itself.

        None leaves the table to this machine: there is no cluster, or no shards, or the worker saw
        no such file, or it met a mistake, whose message needs the other tables.
        """
        tables = self.tables
        if workers.scheduler is None or len(tables) == 1 or not all(t.reopen for t in tables):
            yield from [None] * len(tables)
            return
        self._check_unchanged()
        if not self._posts.is_decided:
            any(self._posts.is_decided for _ in self.posts())
        shards = zip(map(self._shard, range(len(tables))), items, strict=True)
        for found in workers.map(partial(Scan._run_on_shard, task), shards):
            if found is None:
                yield None
                continue
            answer, notes, digests = found
            for topic, note in notes.items():
                self.reading.note(topic, note)
            self._digests |= digests
            self.is_shared = True
            yield answer

    def _shard(self, index: int) -> tuple["Scan", Callable[[Reading], Table]]:
        """A scan of one file, without the open table, which holds text; and how to open that."""
        shard, table = copy(self), self.tables[index]
        assert table.reopen is not None
        shard.tables, shard._starts = [], [table.first_row]
        shard._files, shard._stamps = [self._files[index]], [self._stamps[index]]
        shard._digests = {
            path: self._digests[path] for path in table.files if path in self._digests
        }
        return shard, table.reopen

    @staticmethod
    def _run_on_shard(
        task: Callable[["Scan", Item], Answer],
        work: tuple[tuple["Scan", Callable[[Reading], Table]], Item],
    ) -> tuple[Answer, dict[str, str], dict[Path, str]] | None:
        (shard, reopen), item = work
        try:
            shard._check_unchanged()
            shard.tables = [reopen(shard.reading)]
            shard._digest(shard._files[0])
            return task(shard, item), shard.reading.notes, shard._digests
        except (InputError, OSError):
            return None

    def locate(self, row: int) -> str:
        index = min(max(bisect_right(self._starts, row) - 1, 0), len(self.tables) - 1)
        table = self.tables[index]
        offset = row - self._starts[index]
        if table.row_names:
            return table.row_names[offset]
        return f"row {table.first_row + offset}" + (f" of {table.name}" * (len(self.tables) > 1))

    def places(self, rows: Ints) -> list[str] | None:
        """Where those rows are, unless the source is one table and their numbers say it."""
        if len(self.tables) == 1 and not self.tables[0].row_names:
            return None
        return list(map(self.locate, rows.tolist()))

    def sha256(self) -> str:
        """Of one file as `sha256sum` gives it; otherwise of the files' or the cells' hashes."""
        self._check_unchanged()
        digests = list(map(self._digest, self._files))
        if len(digests) == 1:
            return digests[0]
        whole = hashlib.sha256("".join(digests).encode())
        for table in self.tables:
            whole.update("\0".join(table.row_names).encode(errors="replace"))
        if not digests:
            for chunk in self._chunks([*self.roles.texts, *self.roles.metadata]):
                for cells in chunk.cells:
                    whole.update("\0".join([*cells.to_pylist(), ""]).encode())
        return whole.hexdigest()

    @contextmanager
    def digesting(self) -> Iterator[None]:
        """Meanwhile, another thread hashes the files. What it leaves undone, `sha256` does."""
        stop = Event()
        with ThreadPoolExecutor(1) as thread:
            thread.submit(list, (self._digest(path, stop) for path in self._files))
            try:
                yield
            finally:
                stop.set()

    def _digest(self, path: Path, stop: Event | None = None) -> str:
        if path not in self._digests:
            digest = hashlib.sha256()
            with path.open("rb") as stream:
                while block := stream.read(BATCH_BYTES):
                    if stop and stop.is_set():
                        raise CancelledError
                    digest.update(block)
            self._digests[path] = digest.hexdigest()
        return self._digests[path]

    def _note_twins(self) -> None:
        columns = self.tables[0].columns
        for name in *self.roles.texts, *self.roles.metadata:
            if len(twins := [each for each in columns if level_key(each) == level_key(name)]) > 1:
                self.reading.note(
                    f"twins of {name}",
                    f"Of the columns {listing(map(quote, twins))}, {quote(name)} was used.",
                )

    def _stamp(self) -> list[tuple[int, int]]:
        states = (path.stat() for path in self._files if path.exists())
        return [(state.st_size, state.st_mtime_ns) for state in states]

    def _check_unchanged(self) -> None:
        if self._stamp() != self._stamps:
            raise InputError(f"{self.name} changed while it was in use. Run the command again.")
