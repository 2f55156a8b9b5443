"""Sets Shamra up in a scratch data folder, with the English and Arabic corpora in its library."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

import django


def load() -> None:
    if not (data := os.environ.get("SHAMRA_TEST_DATA")):
        sys.exit("Set SHAMRA_TEST_DATA to the folder that holds corpora/.")
    home = tempfile.mkdtemp(prefix="shamra-benchmark-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ.update(SHAMRA_HOME=home, SHAMRA_SOURCES="library", DJANGO_SETTINGS_MODULE="shamra.settings")
    django.setup()
    from discovery.services import import_file
    from shamra.commands import prepare_data_folder

    prepare_data_folder()
    for name in ("english", "arabic_with_placeholders"):
        with Path(data, "corpora", f"{name}.jsonl.gz").open("rb") as file:
            import_file(file, name, owner_id=None)
