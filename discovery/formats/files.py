"""Unpacks an imported file and opens it as text."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from discovery.formats.errors import BadFile
from shamra.files import LARGEST_FILE, encoding_of

BLOCK = 2**20
START_LENGTH = 2**18  # The format is recognised from this many characters at the start.
_DOCUMENT_PARTS = {"word/document.xml": "Word", "ppt/presentation.xml": "PowerPoint", "content.xml": "OpenDocument"}
_UNDECODED = re.compile("[\udc80-\udcff]")


class Text:
    """A seekable file's text, which can be read again and again without being held in memory."""

    def __init__(self, data: IO[bytes]) -> None:
        self.data = data
        data.seek(0)
        try:
            self.encoding = encoding_of(data)
        except UnicodeError:
            raise BadFile("unknown_encoding") from None

    @contextmanager
    def _opened(self) -> Iterator[io.TextIOWrapper]:
        self.data.seek(0)
        # Bytes that are not UTF-8 arrive as lone surrogates, so that their record can be reported.
        reader = io.TextIOWrapper(
            self.data, self.encoding, "replace" if self.encoding[4:6] in ("16", "32") else "surrogateescape"
        )
        try:
            yield reader
        finally:
            if not reader.closed:
                reader.detach()  # Otherwise the reader would close the file.

    def lines(self) -> Iterator[str]:
        with self._opened() as reader:
            for line in reader:
                # Joined files have byte-order marks inside, and Arabic editors start lines with direction marks.
                yield line.lstrip("\ufeff\u200e\u200f")

    def blocks(self) -> Iterator[str]:
        """Yields whole lines, about a megabyte at a time."""
        with self._opened() as reader:
            while block := reader.read(BLOCK):
                yield block + reader.readline()

    def start(self) -> str:
        with self._opened() as reader:
            return re.sub("[\ufeff\u200e\u200f]", "", reader.read(START_LENGTH))

    def count(self, pattern: re.Pattern[str]) -> int:
        return sum(len(pattern.findall(block)) for block in self.blocks())


def lines_of(file: IO[bytes]) -> Iterator[str]:
    yield from Text(unpacked(file)).lines()


def has_bad_bytes(content: str) -> bool:
    return not content.isascii() and bool(_UNDECODED.search(content))


def is_workbook(data: IO[bytes]) -> bool:
    """Whether the result of `unpacked` is an Excel workbook, the only kind of zip that it leaves packed."""
    return _first_bytes(data).startswith(b"PK\x03\x04")


def unpacked(file: IO[bytes]) -> IO[bytes]:
    """The content of a plain, gzipped or zipped file. Damage is found here, before any record is stored."""
    if file.seek(0, io.SEEK_END) > LARGEST_FILE:
        raise BadFile("file_too_large")
    try:
        start = _first_bytes(file)
        if start.startswith(b"\x1f\x8b"):
            file = _checked(cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")))
        elif start.startswith(b"PK"):
            file = _out_of_archive(file) if start[2:4] in (b"\x03\x04", b"\x05\x06") else file
    except (EOFError, OSError, RuntimeError, ValueError, lzma.LZMAError, zipfile.BadZipFile, zlib.error):
        raise BadFile("file_damaged") from None
    start = _first_bytes(file)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadFile("old_excel")
    if start.startswith((b"%PDF", b"{\\rtf")):
        raise BadFile("document", kind="PDF" if start.startswith(b"%") else "RTF")
    return file


def _out_of_archive(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    if sum(part.file_size for part in archive.infolist()) > LARGEST_FILE:  # zipfile reads no more than is declared.
        raise BadFile("file_too_large")
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if "xl/workbook.xml" in names:
        return file
    if kind := next((kind for part, kind in _DOCUMENT_PARTS.items() if part in names), None):
        raise BadFile("document", kind=kind)
    if len(names) != 1:
        raise BadFile("archive")
    return _checked(archive.open(names[0]))


def _checked(data: IO[bytes]) -> IO[bytes]:
    if is_workbook(data):  # Packed twice: its size is hidden, and reading it would mean seeking in a stream.
        raise BadFile("archive")
    size = 0
    while block := data.read(BLOCK):
        if (size := size + len(block)) > LARGEST_FILE:
            raise BadFile("file_too_large")
    return data


def _first_bytes(data: IO[bytes]) -> bytes:
    data.seek(0)
    start = data.read(8)
    data.seek(0)
    return start
