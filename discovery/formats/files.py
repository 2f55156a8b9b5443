"""Opens an imported file as text, however it was packed and encoded."""

import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from discovery.formats.faults import BadFile
from shamra.files import LARGEST_FILE

BLOCK = 2**20
SNIFFED = 2**18  # Characters by which the format is told.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DOCUMENT_PARTS = {"word/document.xml": "Word", "ppt/presentation.xml": "PowerPoint", "content.xml": "OpenDocument"}
_UNDECODED = re.compile("[\udc80-\udcff]")
# Letters only: Windows-1256's punctuation, such as curly quotes and dashes, is the same as in Windows-1252.
_HIGH_WORD = re.compile(rb"(?<![A-Za-z\xc0-\xff])[\xc0-\xff]{2,}(?![A-Za-z\xc0-\xff])")
_ARABIC_WORD = re.compile("[\u0621-\u0652]+")


class Text:
    """A seekable file's text, which can be read again and again without being held in memory."""

    def __init__(self, data: IO[bytes]) -> None:
        self.data = data
        self.encoding = _detect_encoding(data)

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
                reader.detach()  # Or it would close the file.

    def lines(self) -> Iterator[str]:
        with self._opened() as reader:
            for line in reader:
                # Joined files carry a byte-order mark in mid-stream, and Arabic editors start lines with a direction.
                yield self._mended(line).lstrip("\ufeff\u200e\u200f")

    def blocks(self) -> Iterator[str]:
        """Whole lines, about a megabyte at a time."""
        with self._opened() as reader:
            while block := reader.read(BLOCK):
                yield self._mended(block + reader.readline())

    def start(self) -> str:
        with self._opened() as reader:
            return re.sub("[\ufeff\u200e\u200f]", "", self._mended(reader.read(SNIFFED)))

    def _mended(self, content: str) -> str:
        """A file in a Windows encoding may have been joined to one in UTF-8."""
        if not self.encoding.startswith("cp") or content.isascii():
            return content
        return "\n".join(map(self._as_utf8, content.split("\n")))

    def _as_utf8(self, line: str) -> str:
        try:
            decoded = line.encode(self.encoding, "surrogateescape").decode()
        except UnicodeError:
            return line
        # One Arabic letter before a comma can pass for UTF-8 by chance.
        return decoded if len(line) - len(decoded) > (self.encoding == "cp1256") else line

    def count(self, pattern: re.Pattern[str]) -> int:
        return sum(len(pattern.findall(block)) for block in self.blocks())


def lines_of(file: IO[bytes]) -> Iterator[str]:
    yield from Text(unpacked(file)).lines()


def has_bad_bytes(content: str) -> bool:
    return not content.isascii() and bool(_UNDECODED.search(content))


def is_workbook(data: IO[bytes]) -> bool:
    """For what `unpacked` returned, in which no other archive is left."""
    return _first_bytes(data).startswith(b"PK\x03\x04")


def unpacked(file: IO[bytes]) -> IO[bytes]:
    """The content of a plain, gzipped or zipped file. It is checked whole, so that a file is never half refused."""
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


def encoding_of(start: bytes) -> str:
    """Which Unicode encoding a file's first bytes show."""
    if marked := next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None):
        return marked
    # In UTF-16, every other byte of Latin or Arabic text is 0 or 6.
    high = (b"\0", b"\6")
    return "utf-16-le" if start[1:2] in high else "utf-16-be" if start[:1] in high else "utf-8-sig"


def _detect_encoding(data: IO[bytes]) -> str:
    start = _first_bytes(data)
    if (encoding := encoding_of(start)) != "utf-8-sig" or start.startswith(codecs.BOM_UTF8):
        return encoding
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    good = bad = 0
    words: list[bytes] = []
    while block := data.read(BLOCK):
        if not block.isascii():
            decoded = decoder.decode(block)
            faults = decoded.count("\ufffd") - block.count("\ufffd".encode())
            good, bad = good + len(decoded) - len(decoded.encode("ascii", "ignore")) - faults, bad + faults
            if faults and len(words) < 1000:
                lines = (line for line in block.splitlines() if "\ufffd" in line.decode(errors="replace"))
                words += [word for line in lines for word in _HIGH_WORD.findall(line)]
    return encoding if good >= bad else _windows_encoding(words)


def _windows_encoding(words: list[bytes]) -> str:
    """Arabic makes whole words of high bytes. Western accents come one or two at a time, among plain letters."""
    arabic = sum(bool(_ARABIC_WORD.fullmatch(word.decode("cp1256", "replace"))) for word in words)
    if words and arabic >= 0.9 * len(words):
        return "cp1256"
    if any(len(word) > 3 for word in words):  # Another alphabet, which either would turn into nonsense.
        raise BadFile("unknown_encoding")
    return "cp1252"
