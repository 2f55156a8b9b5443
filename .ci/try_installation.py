"""Starts Shamra by the shell command given, and uses it as its owner would. Standard library only."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


def use(address: str, link: str) -> None:
    cookies = HTTPCookieProcessor()
    browser = build_opener(cookies, ProxyHandler({}))
    page = browser.open(Request(link, headers={"Accept-Language": "ar"})).read().decode()
    assert "مرحبًا بك في شمرا" in page, "The templates or the Arabic catalogue are missing"
    for asset in [*re.findall(r'"/(static/[^"]+)"', page), "static/shamra/fonts/naskh.woff2", "api/v1/docs/"]:
        browser.open(address + asset).close()
    assert browser.open(f"{address}admin/").read().count(b'id="usage"') == 1, "The admin lacks our template, or has two"

    csrf = next(cookie.value or "" for cookie in cookies.cookiejar if cookie.name == "csrftoken")
    topic = json.dumps({"title": "The flipped classroom and critical thinking"}).encode()
    headers = {"Content-Type": "application/json", "X-CSRFToken": csrf}
    location = browser.open(Request(f"{address}api/v1/plans/", topic, headers)).headers["Location"]
    deadline = time.monotonic() + 60
    while (plan := json.load(browser.open(location)))["status"] != "done":
        assert time.monotonic() < deadline, f"The workers left the plan {plan['status']}"
        time.sleep(0.2)
    assert len(plan["sections"]) == 13 and len(plan["references"]) >= 8


def main(command: str) -> None:
    inherited = {name: value for name, value in os.environ.items() if "OPENAI" not in name and name != "PYTHONPATH"}
    with tempfile.TemporaryDirectory() as home:
        server = subprocess.Popen(
            ["bash", "-c", f"{command} --demo --port 0"],
            env={**inherited, "SHAMRA_HOME": home},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
        try:
            printed = (found[0] for line in server.stdout or () if (found := re.search(r"http://127\S+", line)))
            use(next(printed), next(printed))
        finally:
            os.killpg(server.pid, signal.SIGINT)  # As a terminal sends Ctrl-C.
            code = server.wait(30)
    assert code == 0, f"Ctrl-C ended it with {code}"
    print(f"works: {command}")


if __name__ == "__main__":
    main(sys.argv[1])
