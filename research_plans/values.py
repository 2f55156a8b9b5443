"""The dataclasses that agents take and return. They are stored as JSON, so a new field needs a default."""

from dataclasses import asdict, dataclass, field, fields

from discovery.values import Record

METHODS = ("quantitative", "qualitative", "mixed", "computational", "documentary")
UNDECIDED = "undecided"
RESEARCHERS = {"male": "الباحث", "female": "الباحثة"}


@dataclass(frozen=True)
class Topic:
    title: str
    description: str
    language: str
    researcher: str = ""  # A key of RESEARCHERS, if the author of an Arabic plan has chosen one.


@dataclass(frozen=True)
class SearchPlan:
    keywords: list[str]
    queries: list[str]  # Most important first.
    wordings: list[str]  # Whole statements of the topic, against which relevance is judged.
    by_model: bool = False
    answers: list[str] = field(default_factory=list)  # Those that narrow the topic, as they were when it was made.
    focus: list[str] = field(default_factory=list)  # Statements of what the description and the answers narrow it to.
    from_a_search: bool = False  # The user chose the papers in a search of their own, so no round adds to them.
    papers: int = 15  # How many were wanted when they were chosen, or 0 until they are.
    rejected: list[str] = field(default_factory=list)  # The ids of the papers that the model judged off the topic.


@dataclass(frozen=True)
class GapTest:
    """The search for studies that already answer a design. Its closest studies are marked in the evidence."""

    statements: list[str]  # The final title, and each research question.
    queries: list[str] = field(default_factory=list)  # The designer's, for those studies and for its theory and tools.
    verdict: str = ""  # open, partly_answered or answered. Empty until it is tested.
    nearest: str = ""  # The title of the study that comes nearest.
    by_model: bool = False  # Otherwise only words were compared.


@dataclass(frozen=True)
class Choice:
    """A paper that a search puts into a plan's evidence."""

    record: Record
    relevance: float
    reason: str = ""
    closest: bool = False
    difference: str = ""
    included: bool = True


@dataclass(frozen=True)
class Study:
    """A paper in a plan's evidence."""

    key: str
    record: Record
    handle: str = field(default="", compare=False)  # What the editor calls it, once that has been needed.
    added: bool = field(default=False, compare=False)  # By the user, and not by a search.
    closest: bool = False
    difference: str = ""  # How the planned study differs from it, if it is among the closest.


@dataclass(frozen=True)
class Finding:
    category: str
    text: str
    keys: list[str]


@dataclass(frozen=True)
class Question:
    id: str
    question: str
    type: str = "text"
    options: list[str] | None = None
    about: str = ""  # population, method, setting, data, duration or focus
    answer: str = ""


@dataclass(frozen=True)
class Aim:
    """A research question with its objective, instrument and analysis, so that separately written sections agree."""

    question: str
    objective: str = ""
    instrument: str = ""
    analysis: str = ""


@dataclass(frozen=True)
class StudyDesign:
    title: str
    methodology_type: str = UNDECIDED
    problem: str = ""
    variables: str = ""
    aims: list[Aim] = field(default_factory=list)
    hypotheses: str = ""
    approach: str = ""
    population: str = ""
    sample: str = ""
    setting: str = ""
    data: str = ""
    framework: str = ""
    procedure: str = ""
    risks: str = ""
    duration_months: int = 12
    duration_stated: bool = False

    def parts(self) -> dict[str, str]:
        """Returns each field as text. The aims are split into their questions, objectives, instruments and analyses."""
        parts = {name: str(value) for name, value in asdict(self).items() if name not in ("aims", "duration_stated")}
        return parts | {part.name: " | ".join(getattr(aim, part.name) for aim in self.aims) for part in fields(Aim)}


@dataclass(frozen=True)
class Brief:
    id: str
    title: str
    word_target: int
    description: str = ""
    key_points: list[str] = field(default_factory=list)
    grounding_notes: str = ""
    evidence_keys: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Notice:
    """A warning, kept as a code so that each reader gets it in their own language."""

    code: str
    detail: str = ""


@dataclass(frozen=True)
class Draft:
    """Markdown in which `[@key]` cites, `[+@key]` cites within the sentence, and `[[…]]` is a blank."""

    markdown: str
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    """The Citation Agent's result for one claim and one of its sources, or for a sentence with no citation."""

    offset: int  # Where the marker, or the uncited sentence, starts in the Markdown.
    key: str  # Empty for an uncited sentence: see citations/statements.py.
    claim: str
    verdict: str
    reason: str  # How the verdict came about: see document/verdicts.py.
    passages: list[str] = field(default_factory=list)  # The source's own words, the most relevant first.
    detail: str = ""
    model: str = ""
    failure: str = ""  # Why the model that was asked did not judge it: a ModelError as text.

    @property
    def is_open(self) -> bool:
        """Whether it still waits for a model's verdict."""
        if not self.key:
            return self.verdict == "unchecked" or self.has_failed
        is_unread = self.reason == "unrelated" and not self.model
        return self.has_failed or is_unread or self.reason in ("not_judged", "little_overlap")

    @property
    def is_due(self) -> bool:
        """Whether it justifies a model call. A sentence that code did not flag only joins a call made for others."""
        return self.is_open and bool(self.key or self.reason or self.failure)

    @property
    def span(self) -> tuple[int, int]:
        """Where an uncited sentence starts and ends."""
        return self.offset, self.offset + len(self.claim)

    @property
    def has_failed(self) -> bool:
        return bool(self.failure or (self.model and self.reason == "little_overlap")) or self.reason == "check_failed"

    @property
    def is_faulty(self) -> bool:
        return self.verdict in ("unsupported", "contradicted")

    @property
    def fault(self) -> str:
        """The code of its warning, if it is faulty."""
        return self.reason if self.reason.endswith("not_found") or not self.key else f"claim_{self.verdict}"


@dataclass(frozen=True)
class Defect:
    """A problem that the Revision Agent found. It has a span if it lies in one sentence."""

    code: str
    section: str = ""
    span: tuple[int, int] | None = None
    detail: str = ""


@dataclass(frozen=True)
class Change:
    """A replacement for one sentence. An empty `text` deletes the sentence."""

    section: str
    span: tuple[int, int]
    text: str
    code: str
    detail: str = ""
