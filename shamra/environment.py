"""Reads settings from the environment and `.env` files, and keeps the data folder."""

import io
import math
import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from filelock import FileLock
from platformdirs import user_data_path

from shamra import files

# For each API key: the setting for the address that it is sent to, and that setting's default.
ADDRESSES = {
    "OPENAI_API_KEY": ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "AZURE_OPENAI_API_KEY": ("AZURE_OPENAI_ENDPOINT", ""),
    "SHAMRA_EMBEDDING_API_KEY": ("SHAMRA_EMBEDDING_BASE_URL", ""),
    "ELASTICSEARCH_API_KEY": ("ELASTICSEARCH_URL", ""),
    "OPENALEX_API_KEY": ("SHAMRA_OPENALEX_URL", ""),
    "SEMANTIC_SCHOLAR_API_KEY": ("SHAMRA_SEMANTIC_SCHOLAR_URL", ""),
    "NCBI_API_KEY": ("SHAMRA_PUBMED_URL", ""),
    "SERPAPI_API_KEY": ("SHAMRA_GOOGLE_SCHOLAR_URL", ""),
}


class Environment:
    """Bad values are collected, not raised: they can be explained in the user's language only once Django is up."""

    def __init__(self) -> None:
        self.problems: list[tuple[str, str, str]] = []  # The setting, the kind of fault, and what is allowed.
        self.passed_over: dict[str, str] = {}  # Settings that were given but are ignored, each with the reason.
        self.must_exist = bool(os.environ.get("SHAMRA_MUST_EXIST"))  # The command needs an existing installation.
        nearby, self.foreign = _working_folders_settings()
        self.values = {**nearby, **os.environ}
        self.home = Path(self.text("SHAMRA_HOME") or user_data_path("shamra", appauthor=False)).expanduser().resolve()
        stored = _parse(_content(self.home / ".env"))
        self.values = {**stored, **self.values}
        self._keep_keys_to_their_addresses(nearby, stored)

    def _keep_keys_to_their_addresses(self, nearby: dict[str, str], stored: dict[str, str]) -> None:
        """If only the working folder's `.env` names an address, send it no key from anywhere else."""
        for key, (setting, default) in ADDRESSES.items():
            here, there = (given.get(setting, "").strip().rstrip("/") or default for given in (nearby, stored))
            if setting in nearby and setting not in os.environ and here != there:
                if self.text(key) and key not in nearby:
                    self.passed_over[key] = "other_address"
                self.values[key] = nearby.get(key, "")

    def text(self, name: str, default: str = "") -> str:
        if name in self.foreign and name not in self.values:
            self.passed_over[name] = "foreign_file"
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
        """One number for each key of `default`. The first must be above 0."""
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


def _working_folders_settings() -> tuple[dict[str, str], set[str]]:
    """Its `.env` counts only if it has a SHAMRA_ setting. Of another project's, only the names are read."""
    try:
        content = _content(Path(".env"))
    except OSError:
        return {}, set()
    values = _parse(content) if "SHAMRA_" in content else {}  # Or its faults would be reported as ours.
    if any(name.startswith("SHAMRA_") for name in values):
        return values, set()
    return {}, set(re.findall(r"^(?:export )?(\w+) *=", content, re.MULTILINE))


def _content(path: Path) -> str:
    """API keys look like noise, so the file is never refused for making no sense."""
    return files.read_text(path, most_chaos=math.inf) if path.is_file() else ""


def _parse(content: str) -> dict[str, str]:
    return {name: value for name, value in dotenv_values(stream=io.StringIO(content)).items() if value is not None}


def secret_key(home: Path) -> str:
    """The installation's key, made on first use together with the folder that keeps it."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home / "secret_key"
    with FileLock(home / "secret_key.lock", mode=files.PRIVATE):
        if not path.exists() or not path.read_text().strip():
            path.touch(files.PRIVATE)
            path.write_text(secrets.token_urlsafe(64))
        return path.read_text().strip()


def child_environment() -> dict[str, str]:
    """The environment for a `python -P` subprocess, with this checkout on its import path."""
    import_path = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    return {**os.environ, "PYTHONPATH": os.pathsep.join(import_path)}
