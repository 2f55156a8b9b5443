"""Slips of an operator's hand, and a disk that fills."""

import resource
import subprocess

import psycopg
import pytest

from tests.conftest import ON_POSTGRESQL
from tests.journeys.conftest import MANAGE
from tests.journeys.test_backups import KEPT


@pytest.mark.database
@pytest.mark.unmigrated
def test_a_mistyped_installation_is_refused_and_not_made(shamra):
    for command in (["backup", "new.zip"], ["reindex"]):
        assert "no Shamra installation" in shamra.run(*command, expect=2)[1]
    assert not list(shamra.folder.iterdir())
    if ON_POSTGRESQL:
        with psycopg.connect(shamra.env["DATABASE_URL"]) as connection:
            assert not connection.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public'").fetchall()


def test_a_server_without_workers_keeps_its_files_private_and_a_restore_out(install):
    (shamra := install()).home.chmod(0o755)
    (shamra.home / "shamra.sqlite3").chmod(0o644)
    (shamra.folder / ".env").write_text("ELASTICSEARCH_URL=another project's")
    shamra.serve("--workers", 0)
    said = shamra.run("restore", KEPT / "format-1.zip", "--overwrite", expect=1)[1]
    assert "is running" in said and "not read: ELASTICSEARCH_URL" in said
    modes = {path.name: path.stat().st_mode & 0o077 for path in shamra.home.iterdir()}
    assert "shamra.sqlite3-wal" in modes and not any(modes.values())


@pytest.mark.parametrize("command", [["library"], ["restore", KEPT / "format-1.zip"], ["token", "student"]], ids=str)
def test_a_full_disk_is_explained(install, command):
    shamra = install()
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(
            [*MANAGE, *command],
            env=shamra.env | {"PYTHONDONTWRITEBYTECODE": "1"},  # The limit would cut cached modules short.
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
            preexec_fn=None
            if command == ["library"]
            else lambda: limit_files(100_000 if "restore" in command else 100),
        )
    assert done.returncode == 1 and "room" in done.stderr and len(done.stderr.splitlines()) == 1, done.stderr
    assert not list(shamra.home.glob(".shamra-*"))


def limit_files(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
