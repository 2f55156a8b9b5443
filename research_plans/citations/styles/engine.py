"""Runs pandoc's CSL processor, in a process of its own, and reads its output as spans."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from research_plans.citations.styles import parts
from research_plans.citations.styles.parts import Span

LONGEST_RUN = 20  # In seconds. A hundred works take a third of one.
_resting: dict[str, float] = {}  # Until when a style that timed out is not tried, or every page would wait for it.
_LOOKS: dict[str, dict[str, Any]] = {"Strong": {"bold": True}, "Superscript": {"script": "sup"}}
_LOOKS |= {"Subscript": {"script": "sub"}, "SmallCaps": {}, "Underline": {}}


class StyleFailed(Exception):
    """The engine could not run, or could not read the style. Its message is the engine's."""


@dataclass(frozen=True)
class Cite:
    """One place that cites."""

    keys: tuple[str, ...]
    locator: str = ""  # Within the last work, as pandoc reads it: "{45}" is a page, and other text is just added.
    with_names: bool = False  # Whether the authors stand in the sentence.


@dataclass
class Output:
    """The spans of a citation carry their work's key."""

    citations: list[list[Span]] = field(default_factory=list)
    entries: dict[str, list[Span]] = field(default_factory=dict)  # In the order of the list.
    labels: dict[str, str] = field(default_factory=dict)


def run(style_xml: str, items: Mapping[str, Mapping[str, Any]], cites: Sequence[Cite] = ()) -> Output:
    """Raises StyleFailed. Every item is listed, whether cited or not."""
    everything = {"t": "MetaInlines", "c": [_cite(Cite(("*",)))]}
    switches = {"link-citations": True, "link-bibliography": False, "notes-after-punctuation": False}
    meta = {name: {"t": "MetaBool", "c": value} for name, value in switches.items()} | {"nocite": everything}
    blocks = [{"t": "Para", "c": [_cite(cite)]} for cite in cites]
    document = {"pandoc-api-version": [1, 23], "meta": meta, "blocks": blocks}
    library = [{**item, "id": key} for key, item in items.items()]
    output = Output()
    for block in json.loads(_pandoc(style_xml, json.dumps(library), json.dumps(document)))["blocks"]:
        if block["t"] == "Para":
            output.citations.append(_trimmed(_spans(block["c"], Span(""))))
        for (name, _classes, _attributes), paragraphs in (entry["c"] for entry in _entries(block)):
            key, inlines = name.removeprefix("ref-"), [one for paragraph in paragraphs for one in paragraph["c"]]
            if inlines and inlines[0]["t"] == "Span" and "csl-left-margin" in inlines[0]["c"][0][1]:
                output.labels[key] = parts.plain(_spans([inlines.pop(0)], Span(""))).strip()
            output.entries[key] = _trimmed(_spans(inlines, Span("")))
    return output


def _entries(block: dict[str, Any]) -> list[dict[str, Any]]:
    return block["c"][1] if block["t"] == "Div" else []


def _cite(cite: Cite) -> dict[str, Any]:
    suffix = [
        {"t": "Str", "c": ","},
        *(one for word in cite.locator.split() for one in ({"t": "Space"}, {"t": "Str", "c": word})),
    ]
    citations = [
        {
            "citationId": key,
            "citationPrefix": [],
            "citationSuffix": suffix if cite.locator and key == cite.keys[-1] else [],
            "citationMode": {"t": "AuthorInText" if cite.with_names else "NormalCitation"},
            "citationNoteNum": 0,
            "citationHash": 0,
        }
        for key in cite.keys
    ]
    return {"t": "Cite", "c": [citations, []]}


@cache
def _program() -> str:
    """The pandoc that was installed with Shamra, and never another version on the PATH."""
    spec = find_spec("pypandoc")
    return (spec and spec.origin and shutil.which("pandoc", path=Path(spec.origin).with_name("files"))) or ""


@lru_cache(maxsize=32)
def _pandoc(style_xml: str, library: str, document: str) -> bytes:
    if time.monotonic() < _resting.get(style_xml, 0):
        raise StyleFailed("TimeoutExpired")
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (("style.csl", style_xml), ("library.json", library)):
            Path(folder, name).write_text(content, encoding="utf-8")
        # With --sandbox it reads only these two files, and reaches no network.
        command = [_program(), "+RTS", "-A32m", "-M1g", "-RTS", "--sandbox", "--citeproc", "--from=json", "--to=json"]
        command += ["--csl=style.csl", "--bibliography=library.json", f"--data-dir={folder}"]
        try:
            return subprocess.run(
                command, input=document.encode(), capture_output=True, cwd=folder, timeout=LONGEST_RUN, check=True
            ).stdout
        except subprocess.CalledProcessError as error:
            raise StyleFailed(error.stderr.decode(errors="replace")[:300]) from error
        except (OSError, subprocess.TimeoutExpired) as error:
            if isinstance(error, subprocess.TimeoutExpired):
                _resting[style_xml] = time.monotonic() + 3 * LONGEST_RUN
            raise StyleFailed(type(error).__name__) from error


def _spans(inlines: Sequence[dict[str, Any]], look: Span) -> Iterator[Span]:
    for inline in inlines:
        kind, content = inline["t"], inline.get("c", "")
        if kind == "Str":
            yield replace(look, text=content)
        elif kind == "Emph":
            yield from _spans(content, replace(look, italic=not look.italic))
        elif kind in _LOOKS:
            yield from _spans(content, replace(look, **_LOOKS[kind]))
        elif kind == "Link":
            target = content[2][0]
            yield from _spans(content[1], replace(look, key=target[5:]) if target.startswith("#ref-") else look)
        elif kind == "Quoted":
            opening, closing = "“”" if content[0]["t"] == "DoubleQuote" else "‘’"
            yield from (replace(look, text=opening), *_spans(content[1], look), replace(look, text=closing))
        elif kind == "Note":
            yield from _spans([one for paragraph in content for one in paragraph["c"]], look)
        elif kind in ("Span", "Cite"):
            is_a_line = kind == "Span" and {"csl-block", "csl-indent", "csl-left-margin"} & set(content[0][1])
            gap = [replace(look, text=" ")] if is_a_line else []
            yield from (*gap, *_spans(content[1], look), *gap)
        else:
            yield replace(look, text=" ")


def _trimmed(spans: Iterator[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in (span for span in spans if span.text):
        if span.text.strip() or (kept and kept[-1].text.strip()):
            kept.append(span)
    return parts.joined(kept[:-1] if kept and not kept[-1].text.strip() else kept)
