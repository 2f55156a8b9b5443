"""Runs while the settings are read, so it cannot use Django's connections."""

import secrets
from pathlib import Path
from typing import Any

from shamra import files
from shamra.environment import Environment, secret_key

MIGRATION_LOCK = 7_426_002  # The name of an advisory lock. Any number would do.
# A machine that vanishes in the middle of a transaction must not hold up the others. The word index takes its pending
# entries in small lots, since the default 4 MB costs one transaction a quarter of a second.
SESSION = "-c idle_in_transaction_session_timeout=30s -c jit=off -c gin_pending_list_limit=512kB"
DATABASE = "shamra.sqlite3"


def sqlite(path: Path) -> dict[str, Any]:
    # A deferred transaction that turns into a write fails at once with "locked"; an immediate one waits its turn.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": pragmas}
    return {"ENGINE": "shamra.database.sqlite", "NAME": path, "OPTIONS": options}


def database_and_key(env: Environment, home: Path, url: str) -> tuple[dict[str, Any], str]:
    """The default database's settings, and the secret key that every process on it shares."""
    key = env.text("SHAMRA_SECRET_KEY")
    if key and len(key) < 50:
        env.problems.append(("SHAMRA_SECRET_KEY", "short", "50"))
    # File by file: the folder may be one that others use too.
    for pattern in (f"{DATABASE}*", "secret_key*", "migrate.lock", ".env"):
        for path in home.glob(pattern):
            files.make_private(path)
    if not url:
        stored = _prepare_folder(env, home)
        return sqlite(home / DATABASE), key or stored
    import psycopg  # It takes a tenth of a second.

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
    else:
        try:
            with psycopg.connect(**options) as connection:
                if env.must_exist and not _has_table(connection, "django_migrations"):
                    env.problems.append(("DATABASE_URL", "no_installation", str(given["dbname"])))
                else:
                    key = key or _shared_key(connection)
        except psycopg.Error as error:
            env.problems.append(("DATABASE_URL", "database", str(error).partition("\n")[0]))
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    address = {name: options.pop(part, "") for name, part in names.items()}
    return {"ENGINE": "django.db.backends.postgresql", **address, "OPTIONS": options}, key or secrets.token_urlsafe(64)


def _prepare_folder(env: Environment, home: Path) -> str:
    """Returns its secret key."""
    if env.must_exist and not (home / DATABASE).exists():
        env.problems.append(("SHAMRA_HOME", "no_installation", str(home)))
        return secrets.token_urlsafe(64)
    key = secret_key(home)  # This also makes the folder.
    for path in (home / DATABASE, home / f"{DATABASE}-turn"):  # SQLite gives its other files the database's mode.
        if not path.exists():
            path.touch(files.PRIVATE)
    return key


def _has_table(connection: Any, name: str) -> bool:
    return connection.execute("SELECT to_regclass(%s)", [name]).fetchone()[0] is not None


def _shared_key(connection: Any) -> str:
    if not _has_table(connection, "shamra_secret"):
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        connection.execute(f"CREATE TABLE IF NOT EXISTS shamra_secret AS SELECT '{secrets.token_hex(48)}'::text AS key")
    return str(connection.execute("SELECT key FROM shamra_secret").fetchone()[0])
