"""From a file, compressed or not, to lines of text."""

import codecs
import lzma
import re
import sys
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, cast

import pyarrow as pa

from textlasso.corpus.encodings import code_page, codec, guessed
from textlasso.corpus.table import MAX_ROW_BYTES, Reading, row_too_long
from textlasso.support.errors import InputError
from textlasso.support.memory import reuse_scratch

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BUFFER_BYTES = 1 << 20
_READS_AHEAD = 16
COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz", ".zst", ".zip"}
_ARROW_CODECS = {b"\x1f\x8b": "gzip", b"BZh[1-9]1AY": "bz2"}
_ZSTD = rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"  # pzstd starts with a frame to be skipped
_ZSTD_WINDOW = {int(zstd.DecompressionParameter.window_log_max): 31}  # 2 GB, as in --long=31
_DAMAGE = OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, zstd.ZstdError
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    code_page: str | None = None  # where a corpus is known not to use its language's

    @property
    def suffix(self) -> str:
        """The suffix that names the format, under any that names a compression."""
        name = PurePath(self.name.lower())
        return (name.with_suffix("") if name.suffix in COMPRESSED_SUFFIXES else name).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file's content, decompressed."""
        try:
            with ExitStack() as stack:
                yield stack.enter_context(self._unpack(stack.enter_context(self.path.open("rb"))))
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"{self.name} cannot be read ({cause}). Check that it is whole and open to you."
            ) from error

    def _unpack(self, raw: IO[bytes]) -> IO[bytes]:
        start = raw.read(8)
        raw.seek(0)
        for magic, name in _ARROW_CODECS.items():
            if re.match(magic, start):
                stream: IO[bytes] = pa.CompressedInputStream(pa.OSFile(str(self.path)), name)
                return stream
        if re.match(_ZSTD, start):
            return cast(IO[bytes], zstd.ZstdFile(raw, options=_ZSTD_WINDOW))
        if start.startswith(b"\xfd7zXZ\0"):
            return lzma.LZMAFile(raw)
        if start.startswith(b"PK\3\4") and self.name.lower().endswith(".zip"):
            archive = zipfile.ZipFile(raw)
            members = [
                member
                for member in archive.infolist()
                if not member.is_dir() and not any(map(is_hidden, member.filename.split("/")))
            ]
            if len(members) != 1 or members[0].flag_bits & 1:
                raise InputError(
                    f"{self.name} is an archive of several files, or has a password. "
                    "Unpack it, and give the folder or one of the files."
                )
            return archive.open(members[0])
        return raw

    def buffers(self) -> Iterator[bytes]:
        with self.open() as stream:
            buffer = stream.read(BUFFER_BYTES)
            if len(buffer) < BUFFER_BYTES:  # a folder's many small files need no thread
                yield buffer + stream.read()
                return
            yield buffer  # often only the top is wanted
            reuse_scratch()
            # The rest is decompressed while this is parsed. Each read must wait for the GIL, so
            # they are few and large.
            with ThreadPoolExecutor(1) as thread:
                read = partial(stream.read, 2 * BUFFER_BYTES)
                ahead = deque([thread.submit(read)])
                try:
                    while block := ahead.popleft().result():
                        more = min(_READS_AHEAD // 2, _READS_AHEAD - len(ahead))
                        ahead.extend(map(thread.submit, [read] * more))
                        for start in range(0, len(block), BUFFER_BYTES):
                            yield block[start : start + BUFFER_BYTES]
                finally:
                    thread.shutdown(cancel_futures=True)


class Content:
    """A file as UTF-8, to be taken in `buffers` of whole lines, and what is left of it as `lines`.

    No line may be longer than `limit` bytes.
    """

    def __init__(self, file: File, reading: Reading, limit: int = MAX_ROW_BYTES) -> None:
        self._file, self._reading, self._buffers_read = file, reading, 0
        self.buffers = self._read(limit)

    def skip_lines(self, count: int) -> None:
        rest: list[bytes] = []
        while count > 0 and (buffer := next(self.buffers, None)) is not None:
            lines = buffer.splitlines(keepends=True)
            rest, count = lines[count:], count - len(lines)
        self.buffers = chain([b"".join(rest)], self.buffers)

    def lines(self, put_back: bytes = b"") -> Iterator[str]:
        """With their ends."""
        with self._explaining_errors():
            for buffer in chain([put_back], self.buffers):
                yield from map(bytes.decode, buffer.splitlines(keepends=True))

    def _read(self, limit: int) -> Iterator[bytes]:
        file = self._file
        buffers = _as_utf8(_whole_lines(file.buffers(), file, limit), file, self._reading)
        with self._explaining_errors():
            for index, buffer in enumerate(_whole_lines(buffers, file, limit)):
                self._buffers_read = index
                yield buffer if index else buffer.removeprefix(codecs.BOM_UTF8)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            detail = f" ({error})"
            if isinstance(error, UnicodeDecodeError):
                near = error.object[max(error.start - 20, 0) : error.end + 20]
                encoding = self._reading.options.encoding or error.encoding
                detail = f" as {encoding}, near {repr(near)[1:]}"
            raise _wrong_encoding(self._file, detail, self._buffers_read + 2) from error


def read_lines(file: File, reading: Reading, limit: int = MAX_ROW_BYTES) -> Iterator[str]:
    return Content(file, reading, limit).lines()


def _whole_lines(buffers: Iterable[bytes], file: File, limit: int) -> Iterator[bytes]:
    """Cut the buffers anew, so that each ends with a line."""
    pieces: list[bytes] = []
    for buffer in buffers:
        if not any(pieces) and buffer.endswith(b"\n"):
            yield buffer
            continue
        # A final carriage return may be half of a Windows line end.
        if end := buffer.rfind(b"\n") + 1 or buffer.rfind(b"\r", 0, -1) + 1:
            yield b"".join([*pieces, memoryview(buffer)[:end]])
            pieces = []
        pieces.append(buffer[end:])
        if sum(map(len, pieces)) > limit:
            raise row_too_long(f"A line of {file.name}", limit)
    yield b"".join(pieces)


def _as_utf8(buffers: Iterable[bytes], file: File, reading: Reading) -> Iterator[bytes]:
    """Plain ASCII fits every candidate, so the choice waits for the first buffer with more."""
    encoding, decoder = reading.options.encoding, None
    for buffer in buffers:
        if encoding is None and not buffer.isascii():
            encoding = _detect_encoding(buffer, file, reading)
        if decoder is None and encoding not in (None, "utf_8"):
            decoder = codec(str(encoding)).incrementaldecoder()
        yield decoder.decode(buffer).encode() if decoder else buffer
    if decoder:
        yield decoder.decode(b"", final=True).encode()


def _detect_encoding(buffer: bytes, file: File, reading: Reading) -> str:
    from charset_normalizer import from_bytes

    page = file.code_page or code_page(reading.options.language)
    candidates = ["utf_8", "utf_16", page]
    # In UTF-16 a line feed is two bytes, and the buffer's last "\n" may be part of any character.
    sample = buffer.rpartition(b"\n\0")[0] or buffer
    # Posts full of emoji look like noise to the library, so it only says which candidates fit.
    matches = from_bytes(
        sample + b"\0" * (len(sample) % 2),
        cp_isolation=candidates,
        threshold=float("inf"),
        steps=1,
        chunk_size=32,
        preemptive_behaviour=False,
    )
    if not matches:
        raise UnicodeError(f"it is not UTF-8, UTF-16 or {page}")
    encoding = min((match.encoding for match in matches), key=candidates.index)
    if encoding == page:
        reading.note("encoding", guessed(file.name, page))
    return encoding


def _wrong_encoding(file: File, detail: str, buffers_read: int) -> InputError:
    if lines := _lines_in_and_out_of_utf8(file, buffers_read):
        return InputError(
            f"{file.name} mixes encodings: line {lines[0]} is UTF-8, but line {lines[1]} is not, "
            "so no --encoding fits. If files were pasted together, give them separately. "
            "Otherwise retype the accents and quotation marks of such lines."
        )
    return InputError(
        f"{file.name} cannot be read{detail}. Name its encoding with --encoding (such as cp1252, "
        "mac-roman or utf-16-le), or save it again as UTF-8."
    )


def _lines_in_and_out_of_utf8(file: File, buffers: int) -> tuple[int, int] | None:
    """The first of each, if somewhere more lines are UTF-8 than other encodings give by chance."""
    first: dict[bool, int] = {}
    number, is_partly_utf8 = 0, False
    for buffer in islice(_whole_lines(file.buffers(), file, sys.maxsize), buffers):
        counts = Counter[bool]()
        for line in buffer.splitlines():
            number += 1
            if not line.isascii() and b"\0" not in line:
                fits = line.decode(errors="replace").encode() == line
                first.setdefault(fits, number)
                counts[fits] += 1
        is_partly_utf8 |= 10 * counts[True] > counts[False]
    return (first[True], first[False]) if is_partly_utf8 and False in first else None
