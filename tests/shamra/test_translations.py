import ast
import re
from pathlib import Path

import polib
from django.conf import settings
from django.utils.translation import templatize

from shamra import text

ROOT = Path(__file__).parents[2]
CATALOGUE = {entry.msgid: entry for entry in polib.pofile(str(settings.CATALOGUE))}


def marked_strings():
    for path in (
        path for package in ("shamra", "discovery", "research_plans") for path in (ROOT / package).rglob("*.py")
    ):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "gettext_lazy", "ngettext"):
                yield node.args[0].value
    for path in (ROOT / "templates").rglob("*.*"):
        calls = re.findall(
            r"""(?:gettext|_)\(u?('(?:[^'\\]|\\.)*'|"[^"]*")""", templatize(path.read_text(encoding="utf-8"))
        )
        yield from map(ast.literal_eval, calls)


def test_the_catalogue_holds_exactly_the_strings_in_use():
    assert set(marked_strings()) == set(CATALOGUE)


def test_every_string_is_in_arabic_with_its_placeholders():
    for source, entry in CATALOGUE.items():
        assert entry.translated(), source
        translated = entry.msgstr or entry.msgstr_plural[5]
        assert text.is_arabic(translated) or not text.words(source), source
        assert sorted(re.findall(r"%\(\w+\)s", translated)) == sorted(re.findall(r"%\(\w+\)s", source)), source
