"""What a plan will probably use, before it is written. The rates are from `benchmarks.speed`."""

from dataclasses import dataclass
from decimal import Decimal

from research_plans import limits
from research_plans.agents import choosing, planner, retrieval
from research_plans.models import Project
from research_plans.outlines.templates import QUICK_WORDS, Template
from research_plans.values import Brief
from shamra.llm.gateway import THINKING_TOKENS
from shamra.llm.meter import Tokens
from shamra.providers import current
from shamra.runs import budgets
from shamra.runs.budgets import Amount, Standing
from shamra.runs.models import Price

PAPER = {"none": 0, "some": 210, "all": 290}  # Input tokens for each paper that a writer is shown.
RESEARCH = Tokens(4300, 650)  # The keywords, the design, the gap and the instructions of the analysis.
A_PAPER_WANTED = Tokens(150, 20)  # For the analysis.
A_PAPER_GRADED = Tokens(57, 9)
BRIEF = Tokens(270, 70)
INSTRUCTIONS = 750  # Input tokens for each section.
CHECKING_A_WORD = Tokens(4, 1)  # Only in a section that cites.
READING_A_WORD = 1  # Input tokens, in any section, for checking its uncited sentences.
TOKENS_A_WORD = {"en": 1.2, "ar": 1.9}
INPUT_RATE = {"en": 1.0, "ar": 1.15}
WITH_REPAIRS = 1.2


@dataclass(frozen=True)
class Estimate:
    tokens: Tokens
    cost: Decimal | None  # None while the model has no price.
    standings: list[Standing]
    fits: bool = True

    @property
    def rounded(self) -> int:
        return round(self.tokens.total, -3)


def of_request(
    user_id: int, template: Template, mode: str, language: str, words: int | None, papers: int | None = None
) -> Estimate:
    template = template.in_mode(mode)
    outline = template.outline(language, QUICK_WORDS if mode == Project.Mode.QUICK else words or template.words, ())
    papers = papers or limits.papers_for(words or template.words)
    parts = [(RESEARCH, 1), (BRIEF, len(outline)), (A_PAPER_WANTED, min(papers, retrieval.MOST_ANALYSED))]
    parts = [*parts, (A_PAPER_GRADED, choosing.to_grade(papers))] if mode == Project.Mode.AGENTS else []
    ahead = Tokens(sum(one.input * count for one, count in parts), sum(one.output * count for one, count in parts))
    return _estimate(user_id, template, mode, language, outline, ahead, papers)


def of_the_rest(project: Project) -> Estimate:
    """The estimate for the unwritten sections of a plan that has its outline."""
    unwritten = [section.brief for section in project.sections.filter(current=None)]
    about = project.owner_id, project.plan_template, project.mode, project.language
    return _estimate(*about, unwritten, Tokens(), project.evidence.filter(included=True).count())


def _estimate(
    user_id: int, template: Template, mode: str, language: str, outline: list[Brief], ahead: Tokens, papers: int
) -> Estimate:
    if mode == Project.Mode.EVIDENCE or not (config := current.model()):
        return Estimate(Tokens(), Decimal(0), [])
    sections, rate = {section.id: section for section in template.sections}, TOKENS_A_WORD[language]
    sent, received = float(ahead.input), ahead.output * rate / TOKENS_A_WORD["en"]
    for brief in (brief for brief in outline if brief.word_target):
        section = sections[brief.id]
        sent += INSTRUCTIONS + PAPER[section.evidence] * min(papers, planner.share_of(brief, section))
        sent += sum(other.word_target for other in outline) * 0.7 if section.form == "summary" else 0
        received += brief.word_target * rate
        sent += brief.word_target * READING_A_WORD if mode == Project.Mode.AGENTS else 0
        if section.evidence != "none" and mode == Project.Mode.AGENTS:
            sent += brief.word_target * CHECKING_A_WORD.input
            received += brief.word_target * CHECKING_A_WORD.output
    tokens = Tokens(round(sent * INPUT_RATE[language]), round(received))
    price = Price.objects.filter(model=config.name).first()
    # The last call, too, must be able to reserve more than it will use.
    needed = Tokens(round(sent * INPUT_RATE[language] * WITH_REPAIRS), round(received * WITH_REPAIRS) + THINKING_TOKENS)
    room, standings = Amount(needed.total, price.of(needed) if price else Decimal(0)), budgets.standings(user_id)
    return Estimate(tokens, price.of(tokens) if price else None, standings, all(one.covers(room) for one in standings))
