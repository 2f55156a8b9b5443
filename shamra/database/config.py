"""Builds the database's settings, and prepares the data folder. It opens no connection."""

import secrets
from pathlib import Path
from typing import Any

from shamra import files
from shamra.environment import Environment, secret_key

# The time-out releases the locks of a machine that dies inside a transaction. The GIN index's pending list is kept
# small, since merging the default 4 MB stalls one transaction for a quarter of a second.
SESSION = "-c idle_in_transaction_session_timeout=30s -c jit=off -c gin_pending_list_limit=512kB"
DATABASE = "shamra.sqlite3"


def sqlite(path: Path) -> dict[str, Any]:
    # A deferred transaction that turns into a write fails at once with "locked"; an immediate one waits its turn.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": pragmas}
    return {"ENGINE": "shamra.database.sqlite", "NAME": path, "OPTIONS": options}


def database_and_key(env: Environment, home: Path, url: str) -> tuple[dict[str, Any], str]:
    """The default database's settings, and the secret key. The key is empty if PostgreSQL holds it."""
    key = env.text("SHAMRA_SECRET_KEY")
    if key and len(key) < 50:
        env.problems.append(("SHAMRA_SECRET_KEY", "short", "50"))
    # Permissions are set on each file, since other programs may use the folder too.
    for pattern in (f"{DATABASE}*", "secret_key*", "migrate.lock", ".env"):
        for path in home.glob(pattern):
            files.make_private(path)
    if not url:
        stored = _prepare_folder(env, home)
        return sqlite(home / DATABASE), key or stored
    import psycopg  # Importing it takes a tenth of a second, so SQLite users skip it.

    try:
        given = psycopg.conninfo.conninfo_to_dict(url) if url.startswith(("postgres://", "postgresql://")) else {}
    except psycopg.Error:
        given = {}
    options: dict[str, Any] = {
        "connect_timeout": 10,
        "application_name": "shamra",
        **given,
        "options": f"{SESSION} {given.get('options', '')}",
    }
    if not given.get("dbname"):
        env.problems.append(("DATABASE_URL", "database_url", ""))
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    address = {name: options.pop(part, "") for name, part in names.items()}
    return {"ENGINE": "django.db.backends.postgresql", **address, "OPTIONS": options}, key


def _prepare_folder(env: Environment, home: Path) -> str:
    """Create the data folder and its database file if needed, and return the folder's secret key."""
    if env.must_exist and not (home / DATABASE).exists():
        env.problems.append(("SHAMRA_HOME", "no_installation", str(home)))
        return secrets.token_urlsafe(64)
    key = secret_key(home)  # This also makes the folder.
    for path in (home / DATABASE, home / f"{DATABASE}-turn"):  # SQLite gives its other files the database's mode.
        if not path.exists():
            path.touch(files.PRIVATE)
    return key
