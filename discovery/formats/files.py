"""Opens an imported file as text, however it was packed and encoded."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO

from django.utils.translation import gettext as _

from shamra.errors import BadInput

LARGEST_FILE = 200 * 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def lines_of(file: IO[bytes]) -> Iterator[str]:
    """The lines of a seekable file. Bytes that are not text arrive as lone surrogates, for the reader to report."""
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    data = gzip.GzipFile(fileobj=file, mode="rb") if packed else file
    _check_whole(data)
    encoding = encoding_of(data.read(4))
    data.seek(0)
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    yield from io.TextIOWrapper(data, encoding, errors)


def encoding_of(start: bytes) -> str:
    if marked := next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None):
        return marked
    return "utf-16-le" if start[1:2] == b"\0" else "utf-16-be" if start[:1] == b"\0" else "utf-8-sig"


def _check_whole(data: IO[bytes] | gzip.GzipFile) -> None:
    """Before any record is kept, so that a file is never half refused."""
    size = 0
    try:
        while block := data.read(2**20):
            if (size := size + len(block)) > LARGEST_FILE:
                raise BadInput(
                    "file_too_large", _("The file holds more than 200 MB."), _("Split it into smaller files.")
                )
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise BadInput("file_damaged", _("The gzip file is damaged or cut short."), _("Download it again.")) from None
    data.seek(0)
