"""Each work's entry in a reference list, as it is whatever else the list holds. The engine sets it once."""

import hashlib
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from discovery.values import LEGAL_TYPES, Record
from research_plans.citations.styles import disguises, engine, items, laws, parts
from research_plans.citations.styles.adapting import adapted
from research_plans.citations.styles.catalogue import Style
from research_plans.citations.styles.parts import Span
from shamra import stored, text


class Memory(Protocol):
    """Keeps the engine's results, so that a page does not wait for it. A dict will do."""

    def get(self, slot: str, /) -> dict[str, Any] | None: ...

    def __setitem__(self, slot: str, results: dict[str, Any], /) -> None: ...


@cache
def _code() -> str:
    """What was stored by another version of this folder is made again."""
    files = sorted(path for path in Path(__file__).parent.iterdir() if path.suffix in (".py", ".toml"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def digest(style: Style, *given: object) -> str:
    return hashlib.blake2b(repr((_code(), style.digest, given)).encode(), digest_size=12).hexdigest()


def of(style: Style, records: Mapping[str, Record], memory: Memory) -> dict[str, list[Span]]:
    """By the records' keys. Raises StyleFailed."""
    known = memory.get("entries") or {}
    names = {key: digest(style, record) for key, record in records.items()}
    if missing := {names[key]: record for key, record in records.items() if names[key] not in known}:
        known |= stored.dump(_set(style, missing))
        memory["entries"] = {name: known[name] for name in names.values()}
    return {key: [Span(**span) for span in known[name]] for key, name in names.items()}


def _set(style: Style, records: Mapping[str, Record]) -> dict[str, list[Span]]:
    def in_one_language(arabic: bool) -> dict[str, list[Span]]:
        own = {
            name: items.item_of(one, style.name) for name, one in records.items() if (one.language == "ar") == arabic
        }
        return engine.run(adapted(style, arabic=arabic, each_alone=True), own).entries if own else {}

    with ThreadPoolExecutor(2) as pool:
        latin, arabic = pool.map(in_one_language, (False, True))
    return {name: finished(style, record, latin.get(name) or arabic.get(name, [])) for name, record in records.items()}


def finished(style: Style, record: Record, spans: list[Span]) -> list[Span]:
    """An entry as the reader gets it, from the engine's."""
    if laws.is_arabic_law(record):
        return parts.flagged(record, laws.entry(record))
    spans = disguises.taken_off(spans, record, arabic=record.language == "ar")
    if not spans:  # Some styles list no works of a kind, such as statutes. A cited work is never left out.
        return bare(record)
    if record.type != "preprint":  # Harvard's file says so of any article with no volume.
        spans = [replace(span, text=re.sub(r" \[(?:Preprint|نسخة أولية)\]", "", span.text)) for span in spans]
    spans = _with_what_was_left_out(style, record, spans)
    return parts.flagged(record, _as_the_manual_has_it(spans) if style.name == "apa" else spans)


def _with_what_was_left_out(style: Style, record: Record, spans: list[Span]) -> list[Span]:
    """Many styles have no place for what identifies a law or an article without pages. It goes at the end."""
    terms, facts = parts.terms_of(record), dict[str, tuple[str, ...]]()
    if record.type in LEGAL_TYPES:
        source = record.volume, record.venue, record.pages.partition("-")[0]
        facts = {
            record.authority: (record.authority,),
            f"No. {record.number}": (record.number,),
            parts.listed(" ", *source): source,
        }
    if record.article_number and not record.pages:
        facts[f"{terms.article_number} {record.article_number}"] = (record.article_number,)
    if record.translators and style.name in items.OWN_STYLES:
        names = terms.comma.join(
            parts.listed(" ", parts.initials(name), name.family) for name in record.translators[:6]
        )
        facts[f"{terms.translated} {names}"] = (parts.as_cited(record.translators[0]).family,)
    shown = f" {text.normalise(parts.plain(spans))} "
    left = [fact for fact, own in facts.items() if any(f" {text.normalise(one)} " not in shown for one in own if one)]
    if not left:
        return spans
    # An address stays last, after the words that lead up to it.
    linked = next((at for at, span in enumerate(spans) if span.link), 0)
    if linked and (stop := spans[linked - 1].text.rfind(". ") + 1):
        lead = spans[linked - 1]
        added = f"{lead.text[:stop]} {terms.comma.join(left).rstrip('.')}.{lead.text[stop:]}"
        return [*spans[: linked - 1], replace(lead, text=added), *spans[linked:]]
    return [
        *spans,
        Span(f"{'' if spans[-1].text.endswith('.') or spans[-1].link else '.'} {terms.comma.join(left).rstrip('.')}."),
    ]


def _as_the_manual_has_it(spans: list[Span]) -> list[Span]:
    """APA's italic comma before a volume, its spaced ellipsis, and with no author, its description before the date."""
    mended = []
    for before, span, after in zip([Span(""), *spans], spans, [*spans[1:], Span("")], strict=False):
        written = re.sub(r"^\. (\([^()]*\))\. (\[[^\]]*\])\.", r" \2. \1.", span.text)
        written = written if before.text else re.sub("(?<=[,،] )…(?= )", ". . .", written)
        mended.append(
            replace(
                span, text=written, italic=span.italic or (written in (", ", "، ") and before.italic and after.italic)
            )
        )
    return mended


def bare(record: Record) -> list[Span]:
    """A work's fields in no style, for when the engine gives nothing."""
    names = "; ".join(map(str, record.creators[:20]))
    facts = (
        names,
        record.title,
        record.authority,
        record.number,
        record.venue or record.publisher,
        parts.date_of(record),
    )
    address = [Span(" "), Span(record.link, link=record.link)] if record.link else []
    return parts.flagged(record, [Span(parts.listed(". ", *(fact.rstrip(".") for fact in facts)) + "."), *address])
