"""Which papers a search may see, and the stems by which every index finds them."""

import re
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from discovery.models import Paper
from shamra import text

MOST_TERMS = 64
TITLE_WEIGHT = 2
SHARED = 0  # The owner's id that an index stores for a paper of the shared library.
Hits = list[tuple[int, float]]
Stems = tuple[str, str]  # The titles' stems, and those of the abstracts, keywords and authors.


@dataclass(frozen=True)
class Scope:
    user_id: int
    library: str = ""  # `own`, `shared`, or empty for both.
    language: str = ""  # `ar`, or `en` for every other.
    type: str = ""
    year_from: int | None = None
    year_to: int | None = None
    import_id: int | None = None

    @property
    def owners(self) -> list[int | None]:
        return [self.user_id] if self.library == "own" else [None] if self.library == "shared" else [self.user_id, None]

    @property
    def libraries(self) -> tuple[int, int]:
        """Both libraries that the user may see. Word statistics come from these, whatever the filters."""
        return self.user_id, SHARED

    @property
    def is_narrowed(self) -> bool:
        return self != Scope(self.user_id)

    def papers(self) -> QuerySet[Paper]:
        owned = Q()
        for owner_id in self.owners:
            owned |= Q(owner_id=owner_id)
        given = {
            "type": self.type,
            "year__gte": self.year_from,
            "year__lte": self.year_to,
            "imported_by": self.import_id,
        }
        papers = Paper.objects.filter(owned, **{name: value for name, value in given.items() if value})
        if self.language:
            return papers.filter(language="ar") if self.language == "ar" else papers.exclude(language="ar")
        return papers


def query_terms(query: str) -> list[str]:
    """Stems are only letters and digits, so nothing in a query can be an operator."""
    return list(dict.fromkeys(text.terms(query)))[:MOST_TERMS]


def stems_of(paper: Paper) -> Stems:
    names = (f"{author.family} {author.given}" for author in (*paper.authors, *paper.editors)[:20])
    body = " ".join(
        [paper.abstract, paper.other_abstract, *paper.keywords, *map(_both_ways, names), paper.number, paper.authority]
    )
    return " ".join(text.terms(f"{paper.title} {paper.other_title}")), " ".join(text.terms(body))


def _both_ways(name: str) -> str:
    """بن داود is also written بنداود. Only in a name can the two be told from a word such as بنوك."""
    other = re.findall(r"\b(بن|بو|عبد)( ?)(?!ال)(\w{3,})", name)
    return " ".join([name, *(f"{first}{'' if gap else ' '}{rest}" for first, gap, rest in other)])
