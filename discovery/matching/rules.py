"""The rules that decide if two records are one work. A false merge loses a study, so any doubt keeps them apart."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from discovery.matching.people import same_people, sound_alike
from discovery.matching.profiles import Profile
from discovery.matching.titles import Likeness
from discovery.records.dates import gregorian_span
from discovery.records.record import LEGAL_TYPES, STANDALONE_TYPES
from shamra import text

# Two copies of one record may differ in where they came from, and in whether its translation came along.
_NOT_COMPARED = ("source_id", "paper_id", "source", "repository", "other_title", "other_abstract")
DISTINCTIVE_WORDS = 4  # A shorter title may be a recurring column's: "Editorial", "Book reviews".
FRONT_PAGES = 5  # Editorials and other columns tend to start within an issue's first pages.
UNIQUE_LETTERS = 45  # Authors hardly give a title this long to two studies.


class Verdict(IntEnum):
    DIFFERENT = 0
    POSSIBLE = 1
    SAME = 2


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""  # A key in `reasons`.

    @property
    def contradicts(self) -> bool:
        """Whether there is evidence against a match, and not merely too little evidence for one."""
        return self.verdict != Verdict.SAME and self.reason not in ("", "sparse")


UNRELATED = Judgement(Verdict.DIFFERENT)


def judge(one: Profile, other: Profile) -> Judgement:
    if one.origin and one.origin == other.origin and one.record.source_id != other.record.source_id:
        return Judgement(Verdict.SAME, "translation")
    if not (one.translated or other.translated):
        return _Pair(one, other).judgement()
    pairs = (_Bilingual(mine, theirs) for mine in (one, *one.translated) for theirs in (other, *other.translated))
    # The likest titles decide. Of two that are equally unlike, those in one script say more.
    return max(pairs, key=lambda pair: (pair.title, _one_script(*(r.title for r in pair.records)))).judgement()


def _one_script(one: str, other: str) -> bool:
    return text.language_of(one) == text.language_of(other)


class _Pair:
    def __init__(self, one: Profile, other: Profile) -> None:
        self.one, self.other, self.records = one, other, (one.record, other.record)
        first, second = self.records
        self.title = one.title.likeness(other.title)
        self.doi = first.doi == second.doi if first.doi and second.doi else None
        self.years_apart = abs(first.year - second.year) if first.year and second.year else None
        if first.hijri_year and second.hijri_year:
            self.years_apart = abs(first.hijri_year - second.hijri_year)
        elif (hijri := first.hijri_year or second.hijri_year) and {first.year, second.year} <= {*gregorian_span(hijri)}:
            self.years_apart = 0
        self.volume, self.pages = one.same_volume(other), one.same_pages(other)

    @cached_property
    def authors(self) -> bool | None:
        same = self.one.same_authors(self.other)
        if same is False and self.title == Likeness.EQUAL and self.same_span:  # Later names may be garbled.
            return same_people(self.one.authors[:1], self.other.authors[:1])
        return same

    @cached_property
    def venue(self) -> bool | None:
        return self.one.same_venue(self.other)

    @cached_property
    def issue(self) -> bool | None:
        return self.one.same_issue(self.other)

    @cached_property
    def abstract(self) -> bool | None:
        return self.one.same_abstract(self.other)

    @property
    def same_publisher(self) -> bool | None:
        return self.one.same_publisher(self.other)

    @property
    def distinctive(self) -> bool:
        titles = self.one.title, self.other.title
        return all(len(title.words) >= DISTINCTIVE_WORDS and not title.names_a_column for title in titles)

    @property
    def unmistakable(self) -> bool:
        """Whether both have the same long title and the same authors."""
        long = self.distinctive and len(self.one.title.key) >= UNIQUE_LETTERS
        return self.title >= Likeness.MISSPELT and long and bool(self.authors)

    @property
    def in_one_volume(self) -> bool:
        return bool(self.volume and (self.venue or self.issue))

    @property
    def in_one_place(self) -> bool:
        """Whether both are on the same pages of the same volume."""
        translated = self.volume and {text.language_of(r.venue) for r in self.records if r.venue} == {"ar", "en"}
        return bool(self.pages and self.volume is not False and (self.venue or self.in_one_volume or translated))

    @property
    def same_span(self) -> bool:
        """Whether both fill the same three or more pages. Short items share pages, and 1-n may be just a length."""
        span = self.one.pages
        same = span is not None and span == self.other.pages and span[1] - 2 >= span[0] > 1
        return same and self.in_one_place and self.issue is not False

    @property
    def cited_alike(self) -> bool:
        """Whether the title, authors, year, volume and pages all agree."""
        one, other = self.one, self.other
        placed = one.pages and one.volume and (one.pages, one.volume) == (other.pages, other.volume)
        named = self.title == Likeness.EQUAL and not one.title.names_a_column
        return bool(placed and named and self.years_apart == 0 and self.authors)

    @property
    def one_article(self) -> bool:
        """Whether they are cited alike and are no regular column, which is brief and at the front or briefly titled."""
        first, last = self.one.pages or (0, 0)
        return self.cited_alike and (last - first >= 2 or (self.distinctive and first > FRONT_PAGES))

    @property
    def retitled(self) -> bool:
        """Whether two databases list the same authors on the same pages, under a translated or an earlier title.

        If names and venue are spelt alike, it is likelier that one database gave two works the same pages.
        """
        first, second = self.records
        if not (self.authors and self.same_span) or self.abstract is False:
            return False
        styles = {(p.record.authors, p.record.venue, p.title.is_translation) for p in (self.one, self.other)}
        two_databases = len(styles) > 1
        one_issue = (first.issue and second.issue) or not (first.issue or second.issue or first.volume or second.volume)
        reworded = two_databases and len(first.authors) == len(second.authors) and one_issue
        reworded = reworded and self.one.title.may_reword(self.other.title)
        return self.title == Likeness.PADDED or bool(reworded and self.title != Likeness.SIBLING)

    def judgement(self) -> Judgement:
        if self.title == Likeness.EQUAL and self._identical():
            return Judgement(Verdict.SAME, "identical")
        if self.doi:
            return self._under_one_doi()
        if self.title == Likeness.SIBLING or False in (
            self.one.same_number(self.other),
            self.one.same_edition(self.other),
        ):
            return Judgement(Verdict.DIFFERENT, "title")
        if self.title == Likeness.DIFFERENT and not self.same_span:
            return Judgement(Verdict.DIFFERENT, "doi" if self.doi is False else "")
        if conflict := self._conflict():
            return Judgement(Verdict.POSSIBLE if self._needs_review() else Verdict.DIFFERENT, conflict)
        if reason := self._match_reason():
            return Judgement(Verdict.SAME, reason)
        if self.authors or self.in_one_place or (self.title == Likeness.EQUAL and self.distinctive):
            return Judgement(Verdict.POSSIBLE, "sparse" if self.title >= Likeness.PADDED else "title")
        return UNRELATED

    def _identical(self) -> bool:
        """Whether all fields are equal. Ids count only if the records hold little more than a short title."""
        first, second = self.records
        if first.source_id != second.source_id and not (first.abstract or first.doi or self.distinctive or self.pages):
            return False
        return first == replace(second, **{name: getattr(first, name) for name in _NOT_COMPARED})

    def _under_one_doi(self) -> Judgement:
        """A supplement gives one DOI to many abstracts, and a book to its chapters, so the rest must agree too."""
        elsewhere = [self.volume, self.issue, self.pages].count(False)
        if self.title == Likeness.EQUAL:
            # A long title outweighs one slip in the other fields, such as a page number from before printing.
            slips = elsewhere + (self.authors is False) + ((self.years_apart or 0) > 2)
            same = slips <= self.distinctive or (self.in_one_place and not elsewhere) or self.one_article
        elif self.title >= Likeness.EXTENDED:
            same = (
                self.authors is not False
                and not elsewhere
                and not self._types_conflict()
                and (self.years_apart or 0) <= 2
            )
        else:
            same = self.retitled or (self.title == Likeness.PADDED and self.one.repeats_abstract(self.other))
        return Judgement(Verdict.SAME, "doi") if same else Judgement(Verdict.POSSIBLE, "shared_doi")

    def _types_conflict(self) -> bool:
        """Whether the types conflict. Databases confuse articles, chapters and conference papers, so those do not."""
        one_has_a_venue = bool(self.records[0].venue) != bool(self.records[1].venue)
        kinds = {record.type or ("article" if record.venue and one_has_a_venue else "") for record in self.records}
        return len(kinds - {""}) > 1 and not kinds.isdisjoint(STANDALONE_TYPES + LEGAL_TYPES)

    def _conflict(self) -> str:
        if self.doi is False:
            return "doi"
        if self.authors is False:
            return "authors"
        if len({text.normalise(record.authority) for record in self.records} - {""}) > 1:
            return "authors"
        if self.years_apart and not (self.years_apart == 1 and self._dated_twice()):
            return "year"
        if self.volume is False:
            return "volume"
        if self.pages is False and not self._abstract_printed_twice():
            return "pages"
        if self.issue is False and not (self.one_article or (self.unmistakable and self.in_one_place)):
            return "issue"
        if self._types_conflict():
            return "type"
        if not any(record.venue for record in self.records) and self.same_publisher is False:
            return "venue"  # A thesis or a report has only its institution.
        if self.venue is False and not self._venue_renamed():
            return "venue"
        if self.abstract is False and not (self.same_span or (self.unmistakable and self.in_one_place)):
            return "abstract"
        return ""

    def _dated_twice(self) -> bool:
        """Whether one year may be that of the online or presented version, and the other that of the printed one."""
        early, late = sorted(self.records, key=lambda record: record.year or 0)
        printed_later = self.distinctive and late.volume and not early.volume
        presented = self.unmistakable and early.type == late.type == "conference" and self.pages is None
        in_one_volume = self.same_span or (self.in_one_volume and (self.pages or self.unmistakable))
        return bool(in_one_volume or (self.venue and (printed_later or presented)))

    def _abstract_printed_twice(self) -> bool:
        """A meeting's supplement lists a study under the talks and again under the posters."""
        brief = all(pages and pages[1] - pages[0] <= 1 for pages in (self.one.pages, self.other.pages))
        return brief and self.unmistakable and self.in_one_volume and not self.years_apart

    def _venue_renamed(self) -> bool:
        """Whether two venue names, perhaps in two languages, mean the same venue."""
        on_the_pages = self.pages and (self.volume or self.one.pages == self.other.pages)
        return bool(on_the_pages or (self.unmistakable and self.volume and self.issue))

    def _match_reason(self) -> str:
        if self.title == Likeness.EQUAL:
            if self.in_one_place and (self.distinctive or self.issue or (self.authors and self.volume)):
                return "pages"
            if self.one_article:
                return "pages"
            if self.one.same_number(self.other) and self.years_apart == 0:
                return "id"
            if self.authors and (self.distinctive or self._not_a_column() or self.same_span):
                return "authors"
            first, second = self.records
            if first.source_id and (first.source_id, first.repository) == (second.source_id, second.repository):
                return "id"  # The same row, sent again with a gap filled.
            if self.abstract and (self.authors or self.one.repeats_abstract(self.other)):
                return "abstract"
        elif self.authors:
            if self.title >= Likeness.EXTENDED and self.in_one_place:
                return "pages"
            if self.retitled:
                return "pages"
            if self.unmistakable and self.in_one_volume:
                return "authors"
        return ""

    def _not_a_column(self) -> bool:
        """Whether a recurring column is ruled out, such as the "Editorial" that one editor writes for every issue."""
        in_a_journal = any(record.venue or record.volume or record.issue for record in self.records)
        return bool(self.issue) or not in_a_journal or (self.years_apart == 0 and not self.one.title.names_a_column)

    def _needs_review(self) -> bool:
        only_the_year = self.title == Likeness.EQUAL and False not in (self.venue, self.volume, self.pages)
        if self.title < Likeness.EXTENDED or ((self.years_apart or 0) > 2 and not only_the_year):
            return False
        if self.authors is False:
            return self.in_one_place and self.distinctive
        return bool(self.authors) and (self.distinctive or self.cited_alike)


class _Bilingual(_Pair):
    """A pair in which a record has two titles. Its names and venue are in one script, which may not be the other's."""

    @cached_property
    def authors(self) -> bool | None:
        same = super().authors
        if same is None and self.one.authors and self.other.authors:
            return sound_alike(self.one.authors[0], self.other.authors[0]) or None
        return same

    @cached_property
    def venue(self) -> bool | None:
        return super().venue if _one_script(*(record.venue for record in self.records)) else None

    @property
    def same_publisher(self) -> bool | None:
        return super().same_publisher if _one_script(*(record.publisher for record in self.records)) else None
