"""Sets Shamra up in a scratch data folder, empty or with the English and Arabic corpora in its library."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

import django

TOPICS = {
    "en": "Machine learning for the early diagnosis of chronic disease in primary care",
    "ar": "دور التشريعات في حماية البيئة وتحقيق التنمية المستدامة",
}


def data() -> Path:
    if not (folder := os.environ.get("SHAMRA_TEST_DATA")):
        sys.exit("Set SHAMRA_TEST_DATA to the folder that holds corpora/.")
    return Path(folder)


def start() -> None:
    data()
    # A cluster may hold a real library, so its indexes get names of their own.
    os.environ.update(
        {f"ELASTIC_{name}_INDEX": f"benchmark-{os.getpid()}-{name.lower()}" for name in ("ARABIC", "ENGLISH")}
    )
    home = tempfile.mkdtemp(prefix="shamra-benchmark-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ.update(
        SHAMRA_HOME=home,
        SHAMRA_SOURCES="library",
        DATABASE_URL=os.environ.get("SHAMRA_BENCHMARK_DATABASE", ""),  # Never the real one.
        SHAMRA_API_RATE="1000000/s",
        DJANGO_SETTINGS_MODULE="shamra.settings",
    )
    django.setup()
    from shamra.commands import prepare_data_folder
    from shamra.database.connections import load_secret_key

    load_secret_key()
    prepare_data_folder()
    atexit.register(_drop_indexes)


def _drop_indexes() -> None:
    from django.conf import settings

    from discovery.indexes.elastic.transport import send

    if config := settings.SHAMRA_CLUSTER:
        for index in send(config, "GET", f"/{','.join(config.aliases)}/_mapping") or ():
            send(config, "DELETE", f"/{index}")


def load(*names: str) -> None:
    """Imports these files of the test data, or else both corpora. They are embedded if that is configured."""
    start()
    from discovery.indexes import vectors
    from discovery.library.services import import_file

    for name in names or ("corpora/english", "corpora/arabic_with_placeholders"):
        with Path(data(), f"{name}.jsonl.gz").open("rb") as file:
            import_file(file, Path(name).name, owner_id=None)
    while vectors.embed_some():
        pass


def evidence_for(title: str, mode: str = "evidence") -> list[str]:
    """The ids in the corpus of the papers that a plan has when it asks its questions."""
    from research_plans import services
    from research_plans.models import Project
    from shamra.accounts.services import owner
    from shamra.runs.execution import execute_here

    project = services.initiate(owner(), services.PlanRequest(title, mode=mode), Project.Origin.API)
    execute_here(project.run_id or 0)
    return [study.record.source_id for study in project.studies()]
