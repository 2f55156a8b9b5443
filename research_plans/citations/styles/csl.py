"""Any CSL style. The engine sets all of a plan's citations in one ordered pass, since each may depend on the rest.

It knows one language at a time. So it runs once for each, and every work is taken from the run in its own language.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby

from discovery.values import Record
from research_plans.citations.styles import arabic_notes, disguises, engine, entries, items, laws, parts
from research_plans.citations.styles.adapting import adapted
from research_plans.citations.styles.author_date import AuthorDate, in_text
from research_plans.citations.styles.bibliography import Bibliography, Setting
from research_plans.citations.styles.engine import Cite, Output
from research_plans.citations.styles.parts import Cited, Mention, Reference, Span
from research_plans.values import Study
from shamra import stored, text


class Csl(Bibliography):
    def __init__(self, studies: Sequence[Study], setting: Setting) -> None:
        """`studies` come in the order of their first citation. Raises StyleFailed."""
        super().__init__(studies, setting)
        self.style, self.has_notes = setting.style, setting.style.has_notes
        self.first_cited = {key: at for at, one in reversed([*enumerate(setting.mentions)]) for key in one.keys}
        self._spans_at = cache(self.spans_at)  # A page asks again to count its words.
        self.runs = self._runs()  # By whether the run is the Arabic one.
        self.studies = self.in_order()
        self.records = {study.key: study.record for study in self.studies}

    def languages(self) -> set[bool]:
        return {record.language == "ar" for record in self.records.values()}

    def _runs(self) -> dict[bool, Output]:
        if not (languages := sorted(self.languages())):
            return {}
        name = entries.digest(self.style, self.records, self.setting.mentions, self.setting.skips_kinship)
        if not (results := (self.setting.memory.get("plan") or {}).get(name)):
            with ThreadPoolExecutor(2) as pool:
                # The order is kept apart, since PostgreSQL sorts the keys of JSON.
                results = stored.dump([(one, list(one.entries)) for one in pool.map(self._run, languages)])
            self.setting.memory["plan"] = {name: results}
        outputs = stored.load(list[tuple[Output, list[str]]], results)
        ordered = (replace(one, entries={key: one.entries[key] for key in order}) for one, order in outputs)
        return dict(zip(languages, ordered, strict=True))

    def _run(self, arabic: bool) -> Output:
        skips = self.setting.skips_kinship
        works = {key: items.item_of(one, self.style.name, skips_kinship=skips) for key, one in self.records.items()}
        asked = list(map(self._asked, self.setting.mentions))
        return engine.run(adapted(self.style, arabic=arabic, each_alone=False), works, asked)

    def _asked(self, mention: Mention) -> Cite:
        record = self.records[mention.keys[0]]
        # The engine reads a page's label in the run's language, and takes a bare figure for a page.
        is_english = self.style.root.get("default-locale", "en").startswith("en")
        label = f"{parts.terms_of(record).page} " if is_english or record.language == "ar" else ""
        place = f"{{{label}{mention.locator}}}" if mention.label == "p." else mention.place(record)
        is_placed = mention.locator and len(mention.keys) == 1 and not (self.has_notes and laws.is_arabic_law(record))
        with_names = mention.narrative and not (self.has_notes or self.style.is_numeric)
        return Cite(mention.keys, place if is_placed else "", with_names)

    def _run_of(self, key: str) -> Output:
        return self.runs.get(self.records[key].language == "ar") or self.runs[False]

    def in_order(self) -> list[Study]:
        """The engine's order, with the plan's language first unless the works are numbered."""
        listed = next(iter(self.runs.values())).entries if self.runs else {}
        places = {key: at for at, key in enumerate(listed)}
        if not places:
            return self.plain.studies
        studies = sorted(self.studies, key=lambda study: places.get(study.key, len(places)))
        return studies if self.style.is_numeric else sorted(studies, key=self.setting.is_foreign)

    @cached_property
    def plain(self) -> AuthorDate:
        return AuthorDate(self.studies, self.setting)

    def reference(self, study: Study) -> Reference:
        if not self.style.has_a_list:
            return self.alone(study)
        run = self._run_of(study.key)
        label = next(iter(self.runs.values())).labels.get(study.key, "")
        return Reference(study, entries.finished(self.style, study.record, run.entries.get(study.key, [])), label)

    def cite(self, mention: Mention, at: int | None = None, *, each_apart: bool = False) -> Cited:
        if at is None:  # Outside the plan's own text, as in an appendix.
            return self.plain.cite(mention)
        first, spans = mention.keys[0], list(self._spans_at(at))
        record, names = self.records[first], list[Span]()
        if self._asked(mention).with_names:
            names, spans = _parted(spans, first)
        if mention.narrative and not names:
            names = [Span(in_text(record), key=first)]
        if each_apart and self.style.is_numeric:
            spans = self._without_ranges(spans, mention)
        if not (mention.narrative and not self.has_notes) and not self._names_every_work(spans, mention):
            spans = self.plain.cite(replace(mention, narrative=False)).spans  # A style may have no form for a work.
        elif mention.locator and not self.shows_the_place(at, spans):
            spans = self._with_the_place(spans, mention)
        names = [replace(span, text=mention.inflected(span.text)) for span in names]
        return Cited(spans, names, at + 1 if self.has_notes else 0)

    def _names_every_work(self, spans: list[Span], mention: Mention) -> bool:
        named = {span.key for span in spans if span.text.strip()} - {""}
        return bool(named) and (self.style.is_numeric or named >= set(mention.keys))

    def _with_the_place(self, spans: list[Span], mention: Mention) -> list[Span]:
        place = Span(f" ({mention.place(self.records[mention.keys[-1]])})", script=spans[-1].script if spans else "")
        return [*spans[:-1], place, spans[-1]] if spans and spans[-1].text == "." else [*spans, place]

    def shows_the_place(self, at: int, spans: list[Span]) -> bool:
        """Many styles have no place for a page, which must not be lost."""
        mention = self.setting.mentions[at]
        before = self.setting.mentions[at - 1] if at and self.has_notes else None
        is_repeated = before and (before.keys, before.locator) == (mention.keys, mention.locator)  # A bare Ibid.
        shown = text.words(parts.plain(spans))[self.style.is_numeric :]
        return len(mention.keys) == 1 and bool(is_repeated or text.words(mention.locator)[0] in shown)

    def spans_at(self, at: int) -> list[Span]:
        mention = self.setting.mentions[at]
        used = {self.records[key].language == "ar" for key in mention.keys}
        arabic = used.pop() if len(used) == 1 else self.setting.language == "ar"
        spans: list[Span] = []
        cited = (self.runs.get(arabic) or self.runs[False]).citations[at]
        pieces = [(key, list(own)) for key, own in groupby(cited, key=lambda span: span.key)]
        for place, (key, own) in enumerate(pieces):
            if key:
                spans += [replace(span, key=key) for span in self.work_at(at, key) or own]
                continue
            # The comma in "2020a, 2020b" belongs to those works, and not to the bracket around them.
            is_within = place and parts.plain(own).strip() == "," and not self.style.is_numeric
            is_arabic = self.records[pieces[place - 1][0]].language == "ar" if is_within else arabic
            spans += disguises.taken_off(own, self.records[mention.keys[0]], arabic=is_arabic)
        if self.has_notes and self.style.root.get("default-locale", "en-US") == "en-US":
            spans = _with_stop_inside_the_quote(spans)
        if len(mention.keys) == 1 and not any(span.key for span in spans):
            return [replace(span, key=mention.keys[0]) for span in spans]
        return spans

    def work_at(self, at: int, key: str) -> list[Span]:
        """One work's part of a citation."""
        record = self.records[key]
        if self.has_notes and laws.is_arabic_law(record):
            if self.first_cited[key] == at:
                return arabic_notes.first_note(record, self.of_one_work(at))
            return laws.sentence([laws.distinct_name(record, self.other_than(key)), self.of_one_work(at).place(record)])
        own = [span for span in self._run_of(key).citations[at] if span.key == key]
        return disguises.taken_off(own, record, arabic=record.language == "ar")

    def other_than(self, key: str) -> list[Record]:
        return [record for its_key, record in self.records.items() if its_key != key]

    def of_one_work(self, at: int) -> Mention:
        """A page after several works belongs to none of them in particular."""
        mention = self.setting.mentions[at]
        return mention if len(mention.keys) == 1 else replace(mention, locator="")

    def _without_ranges(self, spans: list[Span], mention: Mention) -> list[Span]:
        numbers = {key: number for number, key in enumerate(self.records, start=1)}
        hidden = sorted(set(mention.keys) - {span.key for span in spans}, key=numbers.__getitem__)
        whole: list[Span] = []
        for span, after in zip(spans, [*spans[1:], Span("")], strict=True):
            inside = [key for key in hidden if after.key and numbers[key] < numbers[after.key]]
            if inside and (dash := re.search("[–-]", span.text)) and not span.key:
                whole.append(replace(span, text=f"{span.text[: dash.start()]},"))
                for key in inside:
                    whole += [
                        replace(after, text=re.sub(r"\d+", str(numbers[key]), after.text), key=key),
                        replace(span, text=","),
                    ]
                    hidden.remove(key)
                span = replace(span, text=span.text[dash.end() :])
            whole.append(span)
        return whole


def _parted(spans: list[Span], key: str) -> tuple[list[Span], list[Span]]:
    """Parts the engine's "Sample (2020)" into the names and the bracket. Either may be all of it."""
    linked = next((at for at, span in enumerate(spans) if span.key), 0)
    before = spans[:linked] or spans
    bracket = re.search(r" ?([(\[]?)$", before[-1].text) if linked else None
    cut = bracket.start() if bracket else None
    names = [*before[:-1], replace(before[-1], text=before[-1].text[:cut])] if before else []
    rest = [Span(bracket[1]), *spans[linked:]] if bracket else []
    return parts.joined(replace(one, key=key) for one in names), parts.joined(replace(one, key=key) for one in rest)


def _with_stop_inside_the_quote(spans: list[Span]) -> list[Span]:
    """As American usage has it. The engine cannot move the stop into the link that marks a work's part."""
    if len(spans) < 2 or spans[-1].text != "." or not spans[-2].text.endswith("”"):
        return spans
    return [*spans[:-2], replace(spans[-2], text=re.sub(r"(?<![.?!])(?=”$)", ".", spans[-2].text))]
