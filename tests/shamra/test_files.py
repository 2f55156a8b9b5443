import errno
import os
import subprocess
import sys
import threading

import pytest
from django.core.management import call_command

from discovery.management.commands import dedupe
from shamra import files
from shamra.database.config import database_and_key
from shamra.environment import Environment
from tests.journeys.conftest import until


def test_a_folder_that_others_can_read_gets_private_files(tmp_path):
    earlier = [tmp_path / name for name in ("shamra.sqlite3-wal", "migrate.lock", ".env")]
    for path in (*earlier, tmp_path / "notes.txt"):
        path.touch(), path.chmod(0o644)
    database_and_key(Environment(), tmp_path, "")
    assert [path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o077] == ["notes.txt"]
    assert (tmp_path / "shamra.sqlite3").exists()


def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    (target := tmp_path / "target").touch()
    target.chmod(0o640), (link := tmp_path / "link").symlink_to(target)
    with files.replacing(link) as file:
        file.write(b"New")
    assert link.is_symlink() and target.read_bytes() == b"New" and target.stat().st_mode & 0o777 == 0o640
    assert set(tmp_path.iterdir()) == {target, link}


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    (reader := threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)).start()
    with files.replacing(pipe) as file:
        file.write(b"New")
    reader.join(30)
    assert received == [b"New"] and pipe.is_fifo()


def test_a_full_disk_leaves_the_earlier_output(db, tmp_path, monkeypatch, capsys):
    def fill_the_disk(records):
        yield "TY  - JOUR\n"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setitem(dedupe.WRITERS, ".ris", fill_the_disk)
    (given := tmp_path / "given.jsonl").write_text('{"title": "Whale song"}')
    (out := tmp_path / "out.ris").write_text("Earlier")
    with pytest.raises(SystemExit, match="1"):
        call_command("dedupe", given, out=out)
    assert "out.ris: There is no room left" in capsys.readouterr().err
    assert out.read_text() == "Earlier" and set(tmp_path.iterdir()) == {given, out}


def test_a_killed_process_leaves_no_scratch_folder(tmp_path):
    code = (
        "import os, pathlib, sys\nfrom shamra import files\nwith files.scratch(pathlib.Path(sys.argv[1])) as folder:\n"
    )
    code += " (folder / 'copy').touch(); os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", code, tmp_path], check=False).returncode == -9
    assert until(lambda: not list(tmp_path.iterdir()))


def test_what_a_power_cut_left_is_swept_but_not_what_is_in_use(tmp_path):
    with files.scratch(tmp_path) as in_use:
        (left := tmp_path / f"{files.SCRATCH}left").mkdir()
        for folder in (in_use, left):
            (folder / "copy").touch()
        files.sweep(tmp_path)
        assert list(tmp_path.iterdir()) == [in_use] and in_use.stat().st_mode & 0o077 == 0
