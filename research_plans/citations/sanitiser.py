"""Makes a model's text safe to store, even while it streams: every citation left in it is a marker of the evidence.

Only text that is certainly an unknown source is removed. statements.py flags doubtful cases for the model to judge.
"""

import re
from collections.abc import Callable, Sequence

from django.utils import translation
from django.utils.translation import gettext as _

from discovery.values import bare_doi
from research_plans.citations import inline, markup, own_facts, typed_sources
from research_plans.values import Draft, Notice, Study
from shamra import maths, text

_LOOSE_MARKER = re.compile(
    r"(?P<space> ?)(?:\[{1,2}|\()(?P<inside>[^\[\]()\n@]{0,12}@[^\[\]()\n]{0,200})(?:\]{1,2}|\))"
)
_LOOSE_KEY = re.compile(r"(?<![\w.])@\s?([\w:.-]*\w)")
_BARE_KEY = re.compile(r"(?<![\w\[+.])(?<!; )\[?\+?@([\w:-]*\w)")
_AFTER_THE_STOP = re.compile(r"(?<!al)([.؟?!])\s?(\[@[^\[\]]+\])\.?(?=\s*$|\s+[A-Z])", re.MULTILINE)
_AS_SUBJECT = re.compile(r"(^|(?<=[.?!] )|(?<=\bby )|(?<=ccording to )|(?<=دراسة ))\[(@\w+\])(?=,? [^\WA-Z]|\.)", re.M)
# A formula between \[ and \], or over several lines, which could be read as a list.
_DISPLAYED = re.compile(
    r"\\\[((?=[^@]{0,300}?(?:\\[a-z]|[=^]|_\{))(?:[^@\\]|\\[^\[\]]){1,2000})\\\]|\$\$\n([^$]{1,2000})\$\$"
)
_STYLING = {"b|strong": "**", "i|em": "*", "code": "`", "u": ""}  # A model's HTML, as Markdown.
_UNFINISHED = re.compile(r"(?:\[\[[^\]\n]*\]?|[\[(][^\])\n]*)\Z")


def sanitise(
    written: str, studies: Sequence[Study], language: str, own_words: str = "", heading: str = "", can_mark: bool = True
) -> Draft:
    """`own_words` is all that the researcher typed. What a model repeats from it is not invented."""
    with translation.override(language):
        sanitiser = _Sanitiser(studies, own_words, can_mark)
        return Draft(sanitiser.run(_tidy(written, heading)), list(dict.fromkeys(sanitiser.notices)))


def without_open_bracket(written: str) -> str:
    """Cuts an unclosed bracket off text that is still streaming, since it may yet become a citation."""
    return _UNFINISHED.sub("", written)


def plain(written: str, language: str, own_words: str = "") -> str:
    """Sanitises a short field that cites nothing, such as a title or a question.

    No check follows, and no mark can be shown. So here a name with a year loses the year, unless it is an acronym.
    """
    written = without_open_bracket(written) if written.endswith("…") else written  # Cut to its field's length.
    markdown = sanitise(markup.without_markers(written), (), language, own_words, can_mark=False).markdown
    with translation.override(language):
        if any(own_facts.may_be_invented(s, own_words) and own_facts.is_plain(s) for s in text.sentences(markdown)):
            markdown += " " + markup.blank(_("confirm that this was done, or give its source"))
        return re.sub(r" ([.,?؟،])", r"\1", text.one_line(markup.unescape(markdown.replace(_source_needed(), ""))))


def _source_needed() -> str:
    return markup.blank(_("a source for this claim"))


def _tidy(written: str, heading: str) -> str:
    content = re.sub(r"^\s*(```|~~~).*$", "", text.clean(written), flags=re.MULTILINE).strip()
    content = re.sub("[\u200e\u200f]", "", content).replace("\u00a0", " ")
    first, _newline, rest = content.partition("\n")
    if heading and text.words(re.sub(r"^[#*\s\d.]+", "", first)) == text.words(heading):
        content = rest
    content = _DISPLAYED.sub(
        lambda found: f"$${text.one_line(found[1] or found[2])}$$", content.replace("[cite_start]", "")
    )
    for tags, sign in _STYLING.items():
        content = re.sub(
            rf"<({tags})>( ?)(\S.{{0,500}}?)( ?)</\1>", rf"\2{sign}\3{sign}\4", content, flags=re.IGNORECASE
        )
    content = re.sub(r"\\+([\[\]@])", r"\1", content)
    return re.sub(r"^ {0,3}#{1,6} +", "### ", markup.without_rules(content), flags=re.MULTILINE)


class _Sanitiser:
    def __init__(self, studies: Sequence[Study], own_words: str, can_mark: bool) -> None:
        self.studies, self.own_words, self.can_mark = studies, own_words, can_mark
        self.keys = {study.key for study in studies}
        self.notices: list[Notice] = []
        self.formulas: list[str] = []

    def run(self, content: str) -> str:
        content = self.drop_reference_lists(content)
        content = maths.TEX.sub(self.set_aside, content)
        for key in self.keys:
            content = re.sub(rf"(?<![\w@])(?<!@ ){key}\b", f"@{key}", content)  # Restores a missing @.
        steps: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]] = [
            (markup.BLANK, self.blank),
            (typed_sources.LINK, self.link),
            (typed_sources.ADDRESS, self.address),
            (_LOOSE_MARKER, self.marker),
            (_BARE_KEY, self.bare_key),
            (typed_sources.NARRATIVE, self.narrative),
            (typed_sources.BRACKETED, self.bracketed),
            (typed_sources.IN_PROSE, self.if_certain),
            (typed_sources.UNDATED_TEAM, self.typed_source),
            (typed_sources.NUMBERED, self.if_certain),
        ]
        for pattern, replace in steps:
            content = pattern.sub(replace, content)
        content = _AFTER_THE_STOP.sub(r" \2\1", markup.with_markers_joined(content))
        content = re.sub("\ue000([0-9]+)\ue001", lambda found: self.formulas[int(found[1])], content)
        return markup.without_links_or_html(_AS_SUBJECT.sub(r"[+\2", content))

    def set_aside(self, found: re.Match[str]) -> str:
        if not inline.is_only_a_formula(found):
            return found[0]
        self.formulas.append(found[0])
        return f"\ue000{len(self.formulas) - 1}\ue001"

    def warn(self, code: str, removed: str) -> None:
        self.notices.append(Notice(code, text.shorten(text.one_line(removed), 200)))

    def drop_reference_lists(self, content: str) -> str:
        lines, kept, under = content.split("\n"), [], ""
        for at, line in enumerate(lines):
            following = next((later for later in lines[at + 1 :] if later.strip()), "")
            heading = typed_sources.LIST_HEADING.fullmatch(line)
            if heading and not heading["entry"]:
                under = "references"
            elif typed_sources.SOURCES_HEADING.fullmatch(line) and _could_be_an_entry(following):
                under = "sources"
            elif line.strip() and (
                typed_sources.LIST_ENTRY.match(line)
                or (under == "references" and not line.startswith("#"))
                or ((under or heading) and _could_be_an_entry(line))
            ):
                self.warn("reference_list_removed", line)
            else:
                under = "" if line.strip() else under
                kept.append(line)
        return "\n".join(kept)

    def blank(self, found: re.Match[str]) -> str:
        """A blank says what is missing. It is no place to suggest a source from memory."""
        if not typed_sources.names_a_source(found["blank"]) or found["blank"] in self.own_words:
            return found[0]
        self.warn("typed_citation", found["blank"])
        return _source_needed()

    def link(self, found: re.Match[str]) -> str:
        label = f"[{found['label']}]" if "@" in found["label"] else found["label"]
        if key := self.study_at(found[0].rpartition("](")[2]):
            return f"{label} {markup.marker([key])}"
        self.warn("typed_citation", found[0])
        return f"{label} {_source_needed()}"

    def address(self, found: re.Match[str]) -> str:
        key = self.study_at(found[0])
        return f" {markup.marker([key])}" if key else self.typed_source(found)

    def study_at(self, address: str) -> str | None:
        doi, url = bare_doi(address), address.strip(" ()<>/")
        matches = (s.key for s in self.studies if (doi and doi == s.record.doi) or url == s.record.url.strip("/"))
        return next(matches, None)

    def may_stay(self, found: re.Match[str]) -> bool:
        return self.can_mark or typed_sources.has_an_acronym(found)

    def if_certain(self, found: re.Match[str]) -> str:
        return self.typed_source(found) if typed_sources.is_certain(found) else found[0]

    def typed_source(self, found: re.Match[str]) -> str:
        if found[0].strip(" ()<>") in self.own_words:
            return found[0]
        self.warn("typed_citation", found[0])
        return (" " if found[0].startswith(" ") else "") + _source_needed()

    def known(self, keys: Sequence[str]) -> list[str]:
        for key in keys:
            if key.lower() not in self.keys:
                self.warn("unknown_citation", f"@{key}")
        return list(dict.fromkeys(key.lower() for key in keys if key.lower() in self.keys))

    def marker(self, found: re.Match[str]) -> str:
        keys = _LOOSE_KEY.findall(found["inside"])
        if not keys or ("(" in found[0] and all(key[0].isdigit() for key in keys)):  # As in (precision @ 10).
            return found[0]
        known = self.known(keys)
        narrative = found["inside"].startswith("+") and len(known) == 1
        return found["space"] + (markup.marker(known, narrative) if known else _source_needed())

    def bare_key(self, found: re.Match[str]) -> str:
        if found[0] in self.own_words and found[1] not in self.keys and "[" not in found[0]:
            return found[0]
        if markup.MARKER.match(found.string, found.start()) and found[1] in self.keys:
            return found[0]
        return markup.marker(known, narrative=True) if (known := self.known([found[1]])) else _source_needed()

    def study_by(self, name: str, year: str) -> str | None:
        matches = [
            study.key
            for study in self.studies
            if study.record.creators
            and text.words(study.record.creators[0].family) == text.words(name)
            and text.western_digits(year[:4]) in (str(study.record.year), str(study.record.hijri_year))
        ]
        return matches[0] if len(matches) == 1 else None

    def narrative(self, found: re.Match[str]) -> str:
        name = found["name"] or found["arabic"]
        if found[0] in self.own_words or not typed_sources.is_past(found["year"]):
            return found[0]
        if typed_sources.is_planned_date(name, found["year"], self.own_words):
            return found[0]
        if key := self.study_by(name, found["year"]):
            return markup.marker([key], narrative=True)
        if not typed_sources.is_certain(found) and self.may_stay(found):
            return found[0]
        self.warn("typed_citation", found[0])
        if typed_sources.names_an_author(found) and not typed_sources.has_an_acronym(found):
            return _source_needed()
        return f"{found[0].rpartition('(')[0].strip()} {_source_needed()}".lstrip()

    def bracketed(self, found: re.Match[str]) -> str:
        kept, keys, flagged = [], [], False
        for part in re.split("[;؛]", found["round"] or found["square"]):
            cited = None if part.strip() in self.own_words else typed_sources.author_and_year(part)
            if not cited or typed_sources.is_planned_date(*cited, self.own_words):
                kept.append(part.strip())
            elif key := self.study_by(*cited):
                keys.append(key)
            elif not typed_sources.is_certain_in_brackets(part, *cited) and self.may_stay(found):
                kept.append(part.strip())
            else:
                self.warn("typed_citation", part)
                flagged = True
        if not keys and not flagged:
            return found[0]
        source = markup.marker(dict.fromkeys(keys)) if keys else _source_needed()
        return f" ({'; '.join(kept)}) {source}" if kept else f" {source}"


def _could_be_an_entry(line: str) -> bool:
    """Unlike a paragraph under a heading "Sources", an entry opens with a marker or reaches its date in a few words."""
    return bool(re.match(r"\W*\d*\W*@|.*https?:|.{0,160}?[(,،.]\s*(\d{4}\w?|n\.d\.|د\.ت)\s*([).,،]|$)", line))
