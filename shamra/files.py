"""Files on disk: the encoding of their text, private permissions, scratch folders and atomic writes."""

import errno
import io
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock

PRIVATE = 0o600
SCRATCH, IN_USE = ".shamra-scratch-", "in-use.lock"
# Its input ends when the process that started it does, however that comes about.
JANITOR = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"

LARGEST_FILE = 200 * 2**20  # In bytes, of one that a user imports.

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1256"]
SAMPLE = 2**14  # In bytes. In a longer sample, one Arabic record would weigh too little to be noticed.
MOST_CHAOS = 0.2  # charset-normalizer's own limit for text that makes sense.
# Both patterns take an even number of bytes and end in ASCII, so they never split a character of UTF-8 or UTF-16.
_ASCII_RUN = re.compile(rb"(?<=[\t\n\r -~]{12})(?:[\t\n\r -~]{12}(?=[\t\n\r -~]{6}))++")
_WHOLE_CHARACTERS = re.compile(rb"(?:..)*(?=[\0-\x7f]{2})..|.*", re.DOTALL)


def encoding_of(file: IO[bytes], most_chaos: float = MOST_CHAOS) -> str:
    """The encoding of a user's text file. Raises UnicodeError if the text makes sense in none of ENCODINGS."""
    import charset_normalizer

    # Long runs of ASCII are left out: they fit every encoding, and would hide the few letters that decide.
    sample = b""
    while len(sample) <= SAMPLE and (block := file.read(4 * SAMPLE)):
        sample = _ASCII_RUN.sub(b"", sample + block)
    if len(sample) > SAMPLE:
        sample = _WHOLE_CHARACTERS.findall(sample, 0, SAMPLE)[0]
    # Languages are not scored, since English text would always outvote a little Arabic.
    matches = charset_normalizer.from_bytes(
        sample, steps=1, chunk_size=SAMPLE, threshold=math.inf, cp_isolation=ENCODINGS, language_threshold=math.inf
    )
    # The library can rank Windows-1252 above valid UTF-8 that has symbols, such as ≥. Zero bytes mean UTF-16.
    best = min(matches, key=lambda match: match.encoding != "utf_8" or b"\0" in sample)
    if best.chaos > most_chaos and best.encoding != "utf_8" and not best.bom:
        raise UnicodeError
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding


def read_text(path: Path, most_chaos: float = MOST_CHAOS) -> str:
    """The whole text of a small file that a user saved."""
    content = path.read_bytes()
    return content.decode(encoding_of(io.BytesIO(content), most_chaos), "replace")


def make_private(path: Path) -> None:
    """If it is there, and ours to change."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A private folder, which goes even if this process is killed. After a power cut, the next `sweep` removes it."""
    sweep(parent)
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=parent.resolve(), ignore_cleanup_errors=True) as name:
        janitor = [sys.executable, "-I", "-S", "-c", JANITOR, name]
        with (
            subprocess.Popen(janitor, stdin=subprocess.PIPE, start_new_session=True),
            FileLock(Path(name, IN_USE), mode=PRIVATE),
        ):
            yield Path(name)


def sweep(parent: Path) -> None:
    for folder in parent.glob(f"{SCRATCH}*"):
        with suppress(OSError):  # It is in use, or someone else's.
            # Until it holds something, its maker may not have taken the lock.
            if not folder.is_symlink() and any(path.name != IN_USE for path in folder.iterdir()):
                with FileLock(folder / IN_USE, timeout=0, mode=PRIVATE):
                    pass
                shutil.rmtree(folder)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """An earlier file stays as it was until the new one is whole, and passes on its permissions."""
    if path.exists() and not path.is_file():  # A pipe or a device has nothing to lose, and must stay what it is.
        with path.open("wb") as file:
            yield file
        return
    if (path := path.resolve()).exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with scratch(path.parent) as folder:
        (unfinished := folder / "unfinished").touch(PRIVATE if private else 0o666)
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists() and not private:
            shutil.copymode(path, unfinished)
        unfinished.replace(path)
