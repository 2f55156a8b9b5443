"""The Revision Agent: repairs known defects sentence by sentence, and checks that a plan's sections agree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from research_plans.agents import material
from research_plans.agents.citation import Checker
from research_plans.agents.writer import WritingContext
from research_plans.citations import editor_text, markup, passages, sanitiser
from research_plans.review import sentences
from research_plans.review.defects import SHORTEST_SHARE, Text
from research_plans.values import Change, Check, Defect
from shamra import text
from shamra.llm import schemas
from shamra.llm.prompts import LANGUAGE_NAMES, Prompt, as_data
from shamra.llm.protocol import LLM

MOST_REPAIRS = 8
FAULTS = {
    "claim_unsupported": "the abstract of paper {} does not seem to say this",
    "claim_contradicted": "paper {} says otherwise",
    "figure_not_found": "the cited paper does not give the figure {}",
    "quotation_not_found": "the cited paper does not have the words: {}",
    "possible_source": "it cites a publication that is not among the papers; put a blank such as [[source for …]] in "
    "the place of its name, year or number",
    "invented_fact": "it reports as done what the student has not said was done; say that it will be done, or leave a "
    "blank for the fact",
    "copied_text": "it copies the wording of paper {}; say it in other words, and cite it",
    "retracted_source": "paper {} has been retracted, and must not be cited",
    "sentence_language": "it is in the wrong language",
    "wrong_researcher": "the student is {}: use that word, and make the verbs and pronouns agree with it",
    "repetition": "it repeats what the plan has already said; delete it, unless the paragraph needs a short link",
    "sample_differs": "its sample size differs from the study's (here / the study's: {})",
    "sample_arithmetic": "its groups do not add up: {}",
    "method_differs": "the study's methodology is {}",
    "no_question": "question {} of the design seems to be missing",
    "no_objective": "question {} seems to have no objective",
    "no_instrument": "question {} seems to have no instrument",
    "no_analysis": "question {} seems to have no analysis",
    "uneven_objectives": "objectives and questions differ in number: {}",
}
_SENTENCE = schemas.string(1200)
_REPAIR = schemas.record(action=schemas.choice(("replace", "delete", "keep")), text=_SENTENCE)
_MISALIGNED = schemas.record(sentence=schemas.integer(0, 9999), problem=schemas.string(300), replacement=_SENTENCE)
REVIEW = schemas.record(aligned=schemas.choice(("yes", "no")), defects=schemas.array(_MISALIGNED, 0, MOST_REPAIRS))

Repairs = tuple[list[Change], list[Check]]  # The changes, and the checks of their claims.


def repair(llm: LLM, context: WritingContext, section: Text, defects: Sequence[Defect], checker: Checker) -> Repairs:
    """Asks the model to replace or delete each faulty sentence, and keeps the changes that pass `validated`."""
    faulty = list(sentences.by_sentence(defects).items())[:MOST_REPAIRS]
    if not faulty:
        return [], []
    named = {f"sentence_{number}": item for number, item in enumerate(faulty, start=1)}
    blocks, keys = [], {defect.detail for defect in defects}
    for name, ((start, end), faults) in named.items():
        keys |= set(markup.cited_keys(section.markdown[start:end]))
        wrong = "; ".join(FAULTS[fault.code].format(as_data(fault.detail)) for fault in faults)
        blocks.append(f"<sentence>\n{name}: {section.markdown[start:end]}\n</sentence>\nFault: {wrong}.")
    language = LANGUAGE_NAMES[context.topic.language]
    prompt = Prompt(
        "repair",
        material.instructions(context.topic.language, "papers", "repair"),
        material.of_design(context.design),
        material.of_papers([study for study in context.studies if study.key in keys]),
        material.joined(material.of_draft(section.markdown), *blocks, f"Mend these sentences. Write in {language}."),
    )
    reply = llm.fill(prompt, schemas.record(**dict.fromkeys(named, _REPAIR)))
    changes = [
        Change(section.brief.id, span, "" if given["action"] == "delete" else given["text"], first.code, first.detail)
        for name, (span, [first, *_]) in named.items()
        for given in [reply[name]]
        if given["action"] == "delete" or (given["action"] == "replace" and given["text"])
    ]
    return validated(changes, context, section, checker)


def realignments(
    llm: LLM, context: WritingContext, sections: Mapping[str, Text], suspected: Sequence[Defect]
) -> list[Change]:
    """Asks the model for changes that make the sections agree. Pass them through `validated` before using them."""
    places: list[tuple[str, sentences.Span]] = []
    blocks = []
    for slug, section in sections.items():
        lines = [as_data(section.brief.title)]
        for span, sentence in sentences.prose(section.markdown):
            places.append((slug, span))
            lines.append(f"({len(places)}) {sentence}")
        lines += (line for line in section.markdown.split("\n") if line.startswith("|"))
        blocks.append("<section>\n{}\n</section>".format("\n".join(lines)))
    hints = "\n".join(f"- {FAULTS[defect.code].format(defect.detail)}" for defect in suspected)
    language = context.topic.language
    request = material.joined(
        hints and f"A comparison of words, which may be wrong, suggests:\n{hints}",
        f"Review the plan. Write in {LANGUAGE_NAMES[language]}.",
    )
    plan = material.joined(material.of_design(context.design), *blocks)
    reply = llm.fill(Prompt("review", material.instructions(language, "review"), plan, request=request), REVIEW)
    return [
        Change(slug, span, given["replacement"], "misaligned", problem)
        for given in reply["defects"]
        if 1 <= (given["sentence"] or 0) <= len(places) and (problem := sanitiser.plain(given["problem"], language))
        for slug, span in [places[given["sentence"] - 1]]
    ]


def validated(changes: Sequence[Change], context: WritingContext, section: Text, checker: Checker) -> Repairs:
    """Keeps the changes that pass the sanitiser and the citation check, and that add no defect of their own."""
    sanitised: dict[sentences.Span, Change] = {}
    for change in changes:
        if safe := _sanitised(change, context, section):
            sanitised.setdefault(change.span, safe)
    checks = checker.check("\n\n".join(change.text for change in sanitised.values()), section.checks)
    kept: list[Change] = []
    for change in sanitised.values():
        found = replace(checker, llm=None).check(change.text, checks)
        alone = Text(section.brief, section.form, change.text, found)
        cites_retracted = any(s.record.retracted and s.key in markup.cited_keys(change.text) for s in checker.studies)
        unproven = change.code.startswith("claim_") and any(check.key and check.is_open for check in found)
        if cites_retracted or unproven or context.inspector.in_sentences(alone, {}):
            continue
        together = [*kept, change]
        if (change.text or _may_delete(section, together)) and not types_a_citation(section.markdown, together):
            kept.append(change)
    return kept, checks


def applied(markdown: str, changes: Sequence[Change]) -> str:
    return markup.replaced(markdown, [(change.span, change.text) for change in changes])


def _sanitised(change: Change, context: WritingContext, section: Text) -> Change | None:
    before = section.markdown[change.span[0] : change.span[1]]
    draft = context.sanitise(change.text, section.brief)
    if draft.notices or draft.markdown == before or (change.text.strip() and not draft.markdown):
        return None
    # Dropping the citation would hide a false claim from the check, not mend it.
    uncited = markup.MARKER.search(before) and draft.markdown and not markup.MARKER_OR_BLANK.search(draft.markdown)
    if uncited and passages.share_found(passages.subject_of(markup.plain(before)), draft.markdown) > 0.5:
        return None
    return replace(change, text=draft.markdown)


def types_a_citation(markdown: str, changes: Sequence[Change]) -> bool:
    """Whether the changes create a typed citation, as a harmless replacement can with the text around it."""

    def typed(content: str) -> set[str]:
        return {content[start:end] for start, end in editor_text.typed_citations(content)}

    return bool(typed(applied(markdown, changes)) - typed(markdown))


def _may_delete(section: Text, changes: Sequence[Change]) -> bool:
    """No deletion may empty the section, and deleting a repetition must not leave it too short."""
    left = text.count_words(applied(section.markdown, changes))
    return left > 0 and (changes[-1].code != "repetition" or left >= SHORTEST_SHARE * section.brief.word_target)
