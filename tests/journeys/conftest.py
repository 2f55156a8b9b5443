"""Shamra as real processes, in a data folder of its own."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true"
        time.sleep(0.1)
    return result


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, processes))


class Installation:
    def __init__(self, folder):
        self.folder, self.servers = folder, []
        self.env = {**os.environ, "SHAMRA_HOME": str(folder / "home")}

    def connect(self, model):
        self.env |= {"OPENAI_BASE_URL": f"{model.url}/v1", "SHAMRA_MODEL": "stand-in"}

    def start(self, *arguments, **env):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*MANAGE, *map(str, arguments)], cwd=self.folder, env=self.env | env, **pipes)

    def run(self, *arguments, expect=0, **env):
        process = self.start(*arguments, **env)
        out, err = process.communicate(timeout=180)
        assert process.returncode == expect and "Traceback" not in err, err
        return out, err

    def serve(self, *arguments):
        self.server = self.start("serve", "--port", 0, "--workers", 2, *arguments)
        self.servers.append(self.server)
        self.url, self.link = (re.search(r"http://\S+", self.line_with_address())[0] for _ in range(2))

    def line_with_address(self):
        return next(line for line in self.server.stdout if "http://" in line)

    def processes(self):
        return psutil.Process(self.server.pid).children(recursive=True)

    def api(self, *arguments):
        token = self.run("token", "student", *arguments)[0].strip()
        return httpx.Client(base_url=self.url, headers={"Authorization": f"Token {token}"}, timeout=120)

    def stop(self):
        for server in self.servers:
            server.send_signal(signal.SIGTERM)
            assert "Traceback" not in (errors := server.communicate(timeout=30)[1]), errors


@pytest.fixture
def shamra(tmp_path):
    installation = Installation(tmp_path)
    yield installation
    installation.stop()
