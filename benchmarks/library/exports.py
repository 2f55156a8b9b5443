"""Whether real exports are read as expected."""

import json

from benchmarks import corpora
from discovery.formats.readers import open_file


def main() -> None:
    folder = corpora.data() / "exports"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    wrong = []
    for name, facts in expected.items():
        with (folder / name).open("rb") as file:
            reading = open_file(file)
            records = [item.record for item in reading.items(0) if item.record]
        first = {
            "title": records[0].title,
            "year": records[0].year,
            "first_author_family": records[0].creators[0].family,
        }
        if (reading.format, len(records), first) != (facts["format"], facts["count"], facts["first"]):
            wrong.append(name)
    print(f"{len(expected) - len(wrong)} of {len(expected)} files match", *wrong)
