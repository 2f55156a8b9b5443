"""The planner: designs the study, then writes a brief for each section."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from django.utils import translation
from django.utils.translation import gettext as _

from discovery.values import phrases
from research_plans.agents import material, queries, retrieval
from research_plans.citations import markup, sanitiser
from research_plans.outlines import answers
from research_plans.outlines.templates import SectionTemplate
from research_plans.values import METHODS, UNDECIDED, Aim, Brief, Finding, Question, Study, StudyDesign, Topic
from shamra import text
from shamra.llm import schemas
from shamra.llm.prompts import LANGUAGE_NAMES, Prompt, as_data
from shamra.llm.protocol import LLM, Json

BRIEFS_PER_CALL = 4  # A call's time grows with its output, so the briefs are spread over parallel calls.
PAPERS_PER_SECTION, FEWEST_REVIEWED, MOST_GISTS = 5, 25, 40
WORDS_A_PAPER = {"some": 60, "all": 15}  # A longer section gets one more paper for each so many of its words.
READ_FOR_THE_DESIGN, LENGTHS = 12, (1200, 700, 350)  # Papers, and characters of the first two and of the rest.

_SENTENCE = schemas.string(500)
_AIM = schemas.record(question=_SENTENCE, objective=_SENTENCE, instrument=_SENTENCE, analysis=_SENTENCE)
DESIGN = schemas.record(
    title=schemas.string(300),
    methodology_type=schemas.choice(METHODS),
    problem=_SENTENCE,
    variables=_SENTENCE,
    aims=schemas.array(_AIM, 2, 4),
    queries=schemas.array(schemas.string(80), 0, 4),
    **dict.fromkeys(("hypotheses", "approach", "population", "sample", "setting", "framework"), _SENTENCE),
    procedure=schemas.string(800),
    risks=_SENTENCE,
    duration_months=schemas.integer(3, 60),
)


def design_from_answers(topic: Topic, questions: Sequence[Question]) -> StudyDesign:
    """Returns a design that holds only what the researcher said, in the answers or else in the title."""
    months = answers.months_in(answers.answer_about("duration", questions))
    said = answers.with_the_title(topic, questions)
    return StudyDesign(
        title=topic.title,
        methodology_type=answers.method_in(said["method"]),
        approach=said["method"],
        population=said["population"],
        setting=said["setting"],
        data=answers.answer_about("data", questions),
        duration_months=months or StudyDesign.duration_months,
        duration_stated=months is not None,
    )


def design_study(
    llm: LLM,
    topic: Topic,
    questions: Sequence[Question],
    studies: Sequence[Study],
    purpose: str = "",
    on_aims: Callable[[StudyDesign, list[str]], None] = lambda design, asked: None,
) -> tuple[StudyDesign, list[str]]:
    """Returns the design, and its designer's queries. `on_aims` gets their first part, so the gap's test starts early.

    `purpose` names the kind of plan, which tells a doctorate from a master's.
    """
    own_words, arrived = material.own_words(topic, questions), {}

    def read(reply: Json) -> tuple[StudyDesign, list[str]]:
        asked = [sanitiser.plain(query, topic.language, own_words) for query in reply.pop("queries")]
        return _design_in(reply, topic, questions), list(filter(None, asked))

    def on_field(name: str, given: Json) -> None:
        arrived[name] = given
        if name == "queries" and "aims" in arrived:
            on_aims(*read(schemas.conform(arrived, DESIGN)))

    lengths = material.NEAREST_WHOLE if topic.description or queries.narrowing(topic, questions) else LENGTHS
    papers = material.of_numbered_papers([study.record for study in studies[:READ_FOR_THE_DESIGN]], lengths, own_words)
    instructions = material.instructions(topic.language, "papers", "design")
    prompt = Prompt(
        "design", instructions, material.of_topic(topic, questions), papers, _design_request(topic, purpose)
    )
    return read(llm.fill(prompt, DESIGN, on_field))


def _design_request(topic: Topic, purpose: str) -> str:
    kind = f" for this kind of plan: {as_data(purpose)}" if purpose else ""
    return f"Design the study{kind}. Write in {LANGUAGE_NAMES[topic.language]}."


def _design_in(reply: Json, topic: Topic, questions: Sequence[Question]) -> StudyDesign:
    def plain(fields: Json) -> dict[str, str]:
        own_words = material.own_words(topic, questions)
        written = {name: value for name, value in fields.items() if isinstance(value, str) and value}
        return {name: sanitiser.plain(value, topic.language, own_words) for name, value in written.items()}

    given = design_from_answers(topic, questions)
    proposed: Json = plain(reply) | {"aims": [Aim(**plain(aim)) for aim in reply["aims"] if aim["question"]]}
    if not _fits_as_title(proposed.get("title", ""), topic, questions):
        proposed["title"] = topic.title
    # A short answer overrides the model. A longer one may hold qualifications, which the model reads better than code.
    if given.methodology_type != UNDECIDED and text.count_words(given.approach) <= 4:
        proposed["methodology_type"] = given.methodology_type
    if not given.duration_stated and reply["duration_months"]:
        proposed["duration_months"] = reply["duration_months"]
    return replace(given, **proposed)


def _fits_as_title(title: str, topic: Topic, questions: Sequence[Question]) -> bool:
    """A final title may narrow or translate the topic, but must be about it, or about what the student chose in it."""
    if not text.WORD.search(title) or markup.BLANK.search(title) or text.language_of(title) != topic.language:
        return False
    subject = set(phrases.subject_terms(topic.title))
    translated = text.language_of(topic.title) != topic.language
    own, said = set(phrases.subject_terms(title)), text.vocabulary(material.own_words(topic, questions))
    return translated or 2 * len(own & said) > len(own) or len(subject & text.vocabulary(title)) >= len(subject) / 4


def brief_from_design(brief: Brief, template: SectionTemplate, design: StudyDesign, language: str) -> Brief | None:
    """A section that only sets out the aims needs no model to retype them. Returns None for any other."""
    parts = set(template.rests_on)
    if template.evidence != "none" or not design.aims or not set() < parts <= {"question", "objective", "hypotheses"}:
        return None
    points = [(aim.objective if "objective" in parts else "") or aim.question for aim in design.aims]
    with translation.override(language):
        notes = _("Follows the design's research questions.")
    return replace(brief, key_points=[text.shorten(point, 200) for point in points], grounding_notes=notes)


def brief_groups(outline: Sequence[Brief], templates: Mapping[str, SectionTemplate]) -> list[list[Brief]]:
    """Groups the briefs into calls. Sections on the literature go together, since they most often repeat each other.

    A section is written as soon as its brief arrives, so each call begins with its longest.
    """
    written = [brief for brief in outline if brief.word_target]
    written.sort(key=lambda brief: (templates[brief.id].form == "summary", -brief.word_target))
    groups = []
    for wanted in (True, False):
        alike = [brief for brief in written if _is_on_the_literature(templates[brief.id]) == wanted]
        calls = -(-len(alike) // BRIEFS_PER_CALL)
        groups += [alike[at::calls] for at in range(calls)]
    return groups


def _is_on_the_literature(template: SectionTemplate) -> bool:
    """The method and the theory cite too, but the design has settled what they cover."""
    return template.evidence != "none" and not {"procedure", "framework"} & set(template.rests_on)


def write_briefs(
    llm: LLM,
    group: Sequence[Brief],
    outline: Sequence[Brief],
    templates: Mapping[str, SectionTemplate],
    design: StudyDesign,
    analysis: Sequence[Finding],
    studies: Sequence[Study],
    language: str,
    on_brief: Callable[[Brief], None],
) -> list[Brief]:
    """Writes the group's briefs and streams each to `on_brief`. If the model omits one, the template's is kept."""
    own = {brief.id: templates[brief.id] for brief in group}
    wanted = "\n".join(f"- {b.id} ({b.word_target} words): {_rules_for(own[b.id], design)}" for b in group)
    on_the_literature = any(map(_is_on_the_literature, own.values()))
    drawn_on = {category for template in own.values() for category in template.draws_on}
    findings = [finding for finding in analysis if on_the_literature or finding.category in drawn_on]
    # Until the analysis is there, the gist of each paper stands in for it.
    papers = material.of_gists(studies[:MOST_GISTS]) if on_the_literature and not analysis else ()
    choosing = [slug for slug, template in own.items() if template.evidence == "some" and (findings or papers)]
    schema = schemas.record(**{brief.id: _brief_schema(brief.id in choosing) for brief in group})
    rivals = [slug for slug, other in templates.items() if _is_on_the_literature(other) == on_the_literature]
    context = material.of_design(design), material.of_outline(outline, set(rivals) - set(own))
    closest = material.of_closest(studies) if any(template.argues_the_gap for template in own.values()) else ""
    prompt = Prompt(
        "briefs",
        material.instructions(language, "briefs"),
        material.joined(*context, material.of_analysis(findings, True), closest),
        papers,
        f"Write in {LANGUAGE_NAMES[language]} the briefs of these sections, given with their rules:\n{wanted}",
    )

    def filled(slug: str, given: Json) -> Brief:
        [brief] = (brief for brief in group if brief.id == slug)
        return replace(
            brief,
            description=sanitiser.plain(given["description"], language) or brief.description,
            key_points=list(filter(None, (sanitiser.plain(point, language) for point in given["key_points"]))),
            grounding_notes=sanitiser.plain(given["grounding_notes"], language),
            evidence_keys=retrieval.known_keys(given.get("evidence_keys", []), studies),
        )

    reply = llm.fill(prompt, schema, lambda slug, given: on_brief(filled(slug, given)))
    return [filled(slug, given) for slug, given in reply.items()]


def _rules_for(template: SectionTemplate, design: StudyDesign) -> str:
    """A section that cites nothing only develops the design, so its brief can do without most of its rules."""
    if template.evidence != "none":
        return template.rules(design)
    return " ".join([*text.sentences(text.one_line(template.instructions))[:1], template.method_rules(design)]).strip()


def _brief_schema(with_papers: bool) -> Json:
    papers = {"evidence_keys": schemas.array(schemas.string(20), 0, PAPERS_PER_SECTION)} if with_papers else {}
    return schemas.record(
        description=schemas.string(300),
        key_points=schemas.array(schemas.string(200), 2, 4),
        grounding_notes=schemas.string(300),
        **papers,
    )


def subject_of(brief: Brief, template: SectionTemplate, design: StudyDesign) -> str:
    """A brief is too short to name every method, so the design's words are added to find papers that used it."""
    choices = [said for name, said in design.parts().items() if name in template.rests_on]
    return " ".join([brief.description, *brief.key_points, brief.grounding_notes, *choices])


def share_of(brief: Brief, template: SectionTemplate) -> int:
    """How many papers a section's writer sees."""
    fewest = {"none": 0, "some": PAPERS_PER_SECTION, "all": FEWEST_REVIEWED}[template.evidence]
    return fewest and max(fewest, brief.word_target // WORDS_A_PAPER[template.evidence])


def evidence_for(
    brief: Brief, template: SectionTemplate, design: StudyDesign, analysis: Sequence[Finding], studies: Sequence[Study]
) -> list[Study]:
    """Picks a section's share of the papers, which come best first. A review gets as many as it has room to discuss.

    Any other gets the closest studies if it argues the gap, then those in its brief, then those that the analysis
    links to it, then the most similar.
    """
    if template.evidence == "none":
        return []
    room = share_of(brief, template)
    if template.evidence == "all":
        return list(studies[: max(room, sum(study.added or study.closest for study in studies))])
    wanted = text.vocabulary(subject_of(brief, template, design))
    related = {key for finding in analysis if finding.category in template.draws_on for key in finding.keys}

    def is_due(study: Study) -> bool:
        return (study.closest and template.argues_the_gap) or (study.added and study.key in brief.evidence_keys)

    def fit(study: Study) -> tuple[bool, bool, bool, float]:
        words = text.vocabulary(study.record.text)
        likeness = len(words & wanted) / (1 + len(words)) ** 0.5
        return is_due(study), study.key in brief.evidence_keys, study.key in related, likeness

    return sorted(studies, key=fit, reverse=True)[: max(room, sum(map(is_due, studies)) + 2)]
