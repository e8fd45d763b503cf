import bz2
import codecs
import gzip
import hashlib
import lzma
import struct
import zipfile

import pyarrow as pa
import pytest

from textlasso.corpus import read_documents
from textlasso.corpus.files import BUFFER_BYTES
from textlasso.support.errors import InputError
from textlasso.support.parallel import Workers

FILLER = "plain words " * 80 + ",a\n"
LONG = FILLER * (2 * BUFFER_BYTES // len(FILLER))


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        ("The café won’t pay 5 € – naïve señor", "cp1252", "english"),
        ("è", "cp1252", "italian"),
        ("Árvíztűrő tükörfúrógép", "cp1250", "hungarian"),
        ("Реформа нужна всем", "cp1251", "russian"),
        ("الإصلاح ضروري", "cp1256", "arabic"),
        ("błąd i sprawiedliwość", "cp1250", "polish"),
        ("Δικαιοσύνη", "cp1253", "greek"),
        ("ışık değil", "cp1254", "turkish"),
        ("改革は必要です", "cp932", "japanese"),
        ("改革是必要的", "gb18030", "chinese"),
        ("การปฏิรูป", "cp874", "thai"),
    ],
)
@pytest.mark.parametrize("filler", ["", LONG], ids=["early", "late"])
def test_windows_code_pages_are_read_and_noted(read, write, text, encoding, language, filler):
    found = read(write(f"text,label\n{filler}{text},b\n".encode(encoding)), language=language)
    assert found.texts[-1] == text
    assert encoding in found.notes and "--encoding" in found.notes


@pytest.mark.parametrize("text", ["é", "😊😊😊🔥\x1b[0m\x07\x08 ¯\\_(ツ)_/¯", "Ã© 拒帮 हिन्दी ਊ"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("filler", ["", LONG], ids=["early", "late"])
def test_unicode_is_never_mistaken(read, write, text, encoding, filler):
    found = read(write(f"text,label\n{filler}{text},b\n".encode(encoding)))
    assert (found.texts[-1], found.notes) == (text, "")


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")]
)
@pytest.mark.parametrize("shift", range(4))
def test_buffers_may_end_inside_a_character(read, write, mark, encoding, shift):
    text = "x" * shift + "😊ਊ上" * 300  # each holds a byte that looks like a line feed
    found = read(write(mark + ("text,label\r\n" + f"{text},a\r\n" * 1000).encode(encoding)))
    assert (found.texts, found.skipped) == ([text] * 1000, {})


def test_a_change_of_encoding_midway_is_refused(read, write):
    start, late = f"text,label\ncafé,a\n{LONG}", LONG.count("\n") + 3
    with pytest.raises(InputError, match=f"line 2 is UTF-8, but line {late} is not"):
        read(write(start.encode() + "naïve,b\n".encode("cp1252")))
    with pytest.raises(InputError, match=f"line {late} is UTF-8, but line 2 is not"):
        read(write(start.encode("cp1252") + "“so”,b\n".encode()))


def test_a_named_encoding(read, write):
    path = write("text,label\nwon’t,a\n".encode("mac-roman"))
    assert read(path, encoding="mac-roman").texts == ["won’t"]
    with pytest.raises(InputError, match="cannot be read as utf-8"):
        read(path, encoding="utf-8")
    for name in "klingon", "zip":
        with pytest.raises(InputError, match="no encoding"):
            read(path, encoding=name)


def test_utf16_without_a_mark_names_its_mend(read, write):
    path = write("text,label\nhello,a\n".encode("utf-16-le"))
    with pytest.raises(InputError, match="--encoding utf-16-le"):
        read(path)
    assert read(path, encoding="utf-16-le").texts == ["hello"]


@pytest.mark.parametrize(
    "compress",
    [gzip.compress, bz2.compress, lzma.compress, lambda data: pa.compress(data, "zstd", True)],
)
def test_compressed_files(read, write, compress):
    packed = compress(b"text,label\n" + b"".join(b"post %d,a\n" % n for n in range(500)))
    assert read(write(packed)).texts == [f"post {n}" for n in range(500)]
    with pytest.raises(InputError, match="whole"):
        read(write(packed[:-30]))


def test_zstandard_in_frames_as_pzstd_writes_them(read, write):
    frames = [pa.compress(part, "zstd", True) for part in (b"text,label\none,", b"a\ntwo,b\n")]
    packed = b"".join(struct.pack("<III", 0x184D2A50, 4, len(each)) + each for each in frames)
    assert read(write(packed, "posts.csv.zst")).texts == ["one", "two"]


def test_a_header_that_starts_like_a_compressed_file(read, write):
    assert read(write("BZh,text,label\n1,hello,a\n")).texts == ["hello"]


def test_zip_files(read, tmp_path):
    path = tmp_path / "posts.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("posts.csv", "text,label\nhello,a\n")
        archive.writestr("__MACOSX/._posts.csv", "junk")
    assert read(path).texts == ["hello"]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.csv", "text,label\n")
    with pytest.raises(InputError, match="Unpack it"):
        read(path)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_large_file_is_read_and_hashed_whole(write, jobs):
    path = write("text,label\n" + LONG * 3 + "last,b\n")
    documents = read_documents(path, workers=Workers(jobs))
    assert documents.read == 3 * LONG.count("\n") + 1
    assert documents.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
