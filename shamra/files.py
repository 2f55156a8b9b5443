"""Files that only their owner can read, that appear whole or not at all, and that a killed process does not leave."""

import errno
import os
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
