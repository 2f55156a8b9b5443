import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from tests.conftest import ENGLISH_TOPIC
from tests.journeys.conftest import alive, until


@pytest.fixture
def busy(shamra, model):
    """A server whose one plan lacks only its abstract, on which the model stays silent."""
    shamra.connect(model)
    model.rule = lambda request: model.hold() if request.task == "Abstract" else None
    shamra.serve("--demo")
    api = shamra.api("--demo")
    api.post("/api/v1/plans/", json={"title": ENGLISH_TOPIC})
    until(lambda: model.asked_for("Abstract"))
    # The other sections' checks run beside the abstract.
    until(lambda: all(c["reason"] != "not_judged" for c in api.get("/api/v1/plans/1/").json()["citations"]))
    model.requests.clear()
    model.rule = lambda request: None
    return api


def finishes(api, number=1):
    return until(lambda: api.get(f"/api/v1/plans/{number}/").json()["status"] == "done")


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_stopping_leaves_no_process_and_the_next_start_resumes(shamra, model, busy, how, code):
    processes = shamra.processes()
    shamra.server.send_signal(how)
    assert shamra.server.wait(30) == code and len(processes) >= 5
    until(lambda: not alive(processes))
    shamra.serve("--demo")
    busy.base_url = shamra.url
    assert finishes(busy) and [request.task for request in model.requests] == ["Abstract"]


def workers_of(shamra):
    """The busy one, which is connected to the model, and then the idle ones and django-q2's helpers."""
    leaves = [process for process in shamra.processes() if not process.children()]
    port = int(shamra.env["OPENAI_BASE_URL"].split(":")[2].removesuffix("/v1"))
    return sorted(leaves, key=lambda leaf: not any(c.raddr and c.raddr.port == port for c in leaf.net_connections()))


VICTIMS = {
    "the busy worker": lambda shamra: workers_of(shamra)[:1],
    "the idle ones": lambda shamra: workers_of(shamra)[1:],
    "the cluster": lambda shamra: psutil.Process(shamra.server.pid).children(),
}


@pytest.mark.parametrize("victims", VICTIMS)
def test_after_a_kill_plans_go_on_nothing_finished_is_paid_for_again_and_no_process_is_left(
    shamra, model, busy, victims
):
    processes = shamra.processes()
    for process in VICTIMS[victims](shamra):
        process.kill()
    busy.post("/api/v1/plans/", json={"title": ENGLISH_TOPIC, "mode": "evidence"})
    assert finishes(busy, 2)
    model.released.set()
    assert finishes(busy) and [request.task for request in model.requests] in ([], ["Abstract"])
    processes += shamra.processes()
    shamra.server.kill()
    until(lambda: not alive(processes))


def test_cancelling_frees_the_worker_from_a_silent_model(shamra, model, busy):
    model.rule = lambda request: model.hold() if request.task == "Abstract" else None
    busy.post("/api/v1/plans/", json={"title": ENGLISH_TOPIC})
    until(lambda: model.asked_for("Abstract"))
    busy.post("/api/v1/plans/", json={"title": ENGLISH_TOPIC, "mode": "evidence"})
    assert busy.post("/api/v1/plans/1/cancel/").json()["status"] == "cancelled"
    assert finishes(busy, 3) and not model.released.is_set()


def test_callers_waiting_for_plans_do_not_starve_the_pages(shamra, model):
    shamra.connect(model)
    model.rule = lambda request: model.hold()
    shamra.serve("--demo")
    api, request = shamra.api("--demo"), {"title": ENGLISH_TOPIC, "mode": "quick"}
    with ThreadPoolExecutor(30) as pool:
        waiting = [pool.submit(api.post, "/api/playground/research-plan/generate", json=request) for _ in range(30)]
        until(lambda: api.get("/api/v1/plans/").json()["count"] == 30)
        assert httpx.get(f"{shamra.url}sign-in/").status_code == 200 and not any(call.done() for call in waiting)
        model.released.set()
        assert {call.result().json()["status"] for call in waiting} == {"done"}


@pytest.mark.database
def test_it_listens_on_loopback_without_debug_and_names_a_busy_port(shamra):
    shamra.serve()
    [listener] = [c for c in psutil.Process(shamra.server.pid).net_connections() if c.status == "LISTEN"]
    assert listener.laddr.ip == "127.0.0.1"
    assert "URLconf" not in httpx.get(f"{shamra.url}nothing").text
    assert httpx.get(f"{shamra.url}healthz").json() == {"status": "ok", "workers": True}
    assert "--port" in shamra.run("serve", "--port", listener.laddr.port, expect=1)[1]
