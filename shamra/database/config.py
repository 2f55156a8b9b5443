"""Runs while the settings are read, so it cannot use Django's connections."""

import secrets
from pathlib import Path
from typing import Any

from shamra.environment import Environment, secret_key

WRITE_LOCK, MIGRATION_LOCK = 7_426_001, 7_426_002  # Names of advisory locks. Any two numbers would do.
# A machine that vanishes in the middle of a transaction must not hold up the others.
SESSION = "-c idle_in_transaction_session_timeout=30s -c jit=off"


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
    if not url:
        stored = secret_key(home)  # This also makes the folder.
        return sqlite(home / "shamra.sqlite3"), key or stored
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
                key = key or _shared_key(connection)
        except psycopg.Error as error:
            env.problems.append(("DATABASE_URL", "database", str(error).partition("\n")[0]))
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    address = {name: options.pop(part, "") for name, part in names.items()}
    return {"ENGINE": "shamra.database.postgresql", **address, "OPTIONS": options}, key or secrets.token_urlsafe(64)


def _shared_key(connection: Any) -> str:
    if connection.execute("SELECT to_regclass('shamra_secret')").fetchone()[0] is None:
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK])
        connection.execute(f"CREATE TABLE IF NOT EXISTS shamra_secret AS SELECT '{secrets.token_hex(48)}'::text AS key")
    return str(connection.execute("SELECT key FROM shamra_secret").fetchone()[0])
