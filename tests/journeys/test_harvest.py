import json
import signal

from tests.discovery.harvesting.repository import Repository
from tests.journeys.conftest import until


def test_a_harvest_that_was_interrupted_goes_on_after_a_restore(shamra, install, tmp_path):
    repository = Repository()
    repository.fill(3)
    repository.rule = lambda request: repository.hold() if "resumptionToken" in request.query else None
    process = shamra.start("harvest", repository.address)
    until(lambda: len(repository.asked) == 2)
    process.send_signal(signal.SIGINT)
    assert "Run the command again" in process.communicate(timeout=60)[1] and process.returncode == 1
    repository.released.set()
    shamra.run("backup", tmp_path / "backup.zip")
    other = install()
    other.run("restore", tmp_path / "backup.zip")
    report = json.loads(other.run("harvest", repository.address, "--json")[0])
    repository.close()
    assert (report["read"], report["added"]) == (3, 3) and repository.asked[1] == repository.asked[2]
