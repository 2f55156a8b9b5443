"""Reads settings from the environment and `.env` files, and keeps the data folder."""

import math
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from filelock import FileLock
from platformdirs import user_data_path


class Environment:
    """Bad values are collected, not raised: they can be explained in the user's language only once Django is up."""

    def __init__(self) -> None:
        self.problems: list[tuple[str, str, str]] = []  # Name, kind of fault, what is allowed.
        self.values = {**_read(Path(".env")), **os.environ}
        self.home = Path(self.text("SHAMRA_HOME") or user_data_path("shamra", appauthor=False)).expanduser().resolve()
        self.values = {**_read(self.home / ".env"), **self.values}

    def text(self, name: str, default: str = "") -> str:
        return self.values.get(name, "").strip() or default

    def require(self, name: str, because_of: str) -> str:
        if not self.text(name):
            self.problems.append((name, "missing", because_of))
        return self.text(name)

    def number(self, name: str, minimum: float) -> float | None:
        if not self.text(name):
            return None
        try:
            if minimum <= (value := float(self.text(name))) < math.inf:
                return value
        except ValueError:
            pass
        self.problems.append((name, "number", f"{minimum:g}"))
        return None

    def weights(self, name: str, default: dict[str, float]) -> dict[str, float]:
        """One number for each of the default's, of which the first is above 0."""
        try:
            given = dict(zip(default, map(float, self.items(name) or default.values()), strict=True))
            if all(0 <= weight < math.inf for weight in given.values()) and next(iter(given.values())):
                return given
        except ValueError:
            pass
        self.problems.append((name, "weights", ",".join(map(str, default.values()))))
        return default

    def url(self, name: str, default: str = "") -> str:
        value = self.text(name, default)
        if value and not is_url(value):
            self.problems.append((name, "url", ""))
        return value.rstrip("/")

    def items(self, name: str, allowed: Sequence[str] = ()) -> list[str]:
        values = [item.strip().lower() for item in self.text(name).split(",") if item.strip()]
        if allowed and not set(values) <= set(allowed):
            self.problems.append((name, "choice", ", ".join(allowed)))
        return values


def is_url(value: str) -> bool:
    try:
        parts = urlsplit(value)
        return bool(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    except ValueError:
        return False


def _read(path: Path) -> dict[str, str]:
    values = dotenv_values(path, encoding="utf-8-sig") if path.is_file() else {}
    return {name: value for name, value in values.items() if value is not None}


def secret_key(home: Path) -> str:
    """The installation's key, made on first use together with the folder that keeps it."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home / "secret_key"
    with FileLock(home / "secret_key.lock"):
        if not path.exists() or not path.read_text().strip():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(64))
        return path.read_text().strip()


def child_environment() -> dict[str, str]:
    """For `python -P`, which keeps the working folder off the import path: a checkout must be put there instead."""
    import_path = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    return {**os.environ, "PYTHONPATH": os.pathsep.join(import_path)}
