"""Rewrites one section from the researcher's instruction, or to fit a changed design."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from research_plans.agents import material, mentions, planner, writer
from research_plans.citations import abstracts, markup
from research_plans.outlines.templates import SectionTemplate
from research_plans.values import Brief, Draft, Finding, Study
from shamra import text
from shamra.llm.prompts import as_data, fenced
from shamra.llm.protocol import LLM

FEWEST_WORDS, MOST_WORDS = 20, 3000
MOST_NAMED, MOST_ADDED, MOST_GUESSED = 20, 12, 4
MOST_IN_FULL = 12  # Of the papers that the section cites. The rest are shown by their most telling sentence.
# Matched against folded text.
_WORDS = re.compile(r"\b(by |بمقدار )?(\d{2,4})[ -]?(?:words?|كلمه)")
_SHORTER = re.compile(r"\b(short(er|en)|concise|condense|trim|briefer|cut)\b|اقصر|اختص|اوجز|قصر|قلل|ايجاز")
_LONGER = re.compile(r"\b(longer|lengthen|expand|elaborate|more detail\w*|add)\b|اطول|وسع|تفصيل|\bو?(زد|اضف|اطل)\b")
_HALF = re.compile(r"\b(half|halve)\b|نصف")


def length_asked(instruction: str, words: int) -> int:
    """Turns a request such as "shorter" into a word count, because a model follows the last length it is given."""
    folded = text.fold(instruction)
    sign = -1 if _SHORTER.search(folded) else 1 if _LONGER.search(folded) else 0
    if stated := _WORDS.search(folded):
        is_a_step = stated[1] or re.search(r"\b(add|more)\b|\bو?(زد|اضف)\b", folded)
        words = words + (sign or 1) * int(stated[2]) if is_a_step else int(stated[2])
    elif _HALF.search(folded) and sign <= 0:
        words //= 2
    else:
        words = round(words * (1 + 0.3 * sign))
    return max(FEWEST_WORDS, min(words, MOST_WORDS))


def rewrite(
    llm: LLM,
    context: writer.WritingContext,
    brief: Brief,
    template: SectionTemplate,
    analysis: Sequence[Finding],
    written: Mapping[str, str],
    instruction: str,
    own_sentences: Sequence[str] = (),
    design_changes: Mapping[str, str] | None = None,
    passage: str = "",
) -> Draft:
    """`written` is every section's Markdown by title. `design_changes` gives what each changed part was before."""
    markdown = written.get(brief.title, "")
    context = replace(context, typed=f"{context.typed}\n{instruction}")
    citable = [study for study in context.studies if not study.record.retracted]
    cited = [study for study in citable if study.key in markup.cited_keys(markdown)]
    # The brief's points were made for the first draft, and may be what the researcher wants changed.
    words = text.count_words(markdown) or brief.word_target
    quoted = min(words, text.count_words(passage)) or words
    words += length_asked(instruction, quoted) - quoted
    brief = replace(brief, word_target=words, description="", key_points=[], grounding_notes="")
    about = replace(brief, description=f"{instruction} {markdown}")
    named, meaning = _named(instruction, citable, written)
    # Not even a review gets every paper again, and a section that cites nothing gets some only if it is told to cite.
    gets_a_share = template.evidence != "none" or mentions.asks_for_citations(instruction)
    sharing = replace(template, evidence="some" if gets_a_share else "none")
    share = planner.evidence_for(about, sharing, context.design, analysis, citable)
    changes = "\n".join(f"- {name} was: {as_data(was)}" for name, was in (design_changes or {}).items())
    own = "\n".join(f"<sentence>{sentence}</sentence>" for sentence in own_sentences)
    task = material.joined(
        material.of_draft(markdown),
        material.prompt_text("rewrite"),
        changes and f"The design has changed since the draft. Bring the section into line with it.\n{changes}",
        own and f"The student wrote these. Keep each word for word, unless the change cannot be made so:\n{own}",
        passage and f"The instruction is about this passage. Leave the rest as it is.\n{fenced('sentence', passage)}",
        instruction and f"The student's instruction: {as_data(instruction)}",
        meaning,
    )
    others = {title: other for title, other in written.items() if title != brief.title and template.form == "summary"}
    in_full = [*named, *_closest(cited, f"{instruction} {passage}")[:MOST_IN_FULL], *share]
    evidence = list(dict.fromkeys(in_full)) + [_in_brief(study) for study in cited if study not in in_full]
    return writer.write_section(llm, context, brief, template, evidence, others, lambda so_far: None, task=task)


def _named(instruction: str, studies: Sequence[Study], written: Mapping[str, str]) -> tuple[list[Study], str]:
    """The papers that the instruction means, and a note that tells the model their keys."""
    found = mentions.find(instruction, studies)
    sure = _first([mention for mention in found if mention.is_sure], MOST_NAMED)
    found = [*sure, *_first([mention for mention in found if not mention.is_sure], MOST_GUESSED)]
    lines = [f"- “{as_data(mention.words)}”: {_markers(mention.studies, ' or ')}" for mention in found]
    cited = {key for markdown in written.values() for key in markup.cited_keys(markdown)}
    added = sorted((study for study in reversed(studies) if study.added), key=lambda study: study.key in cited)
    if mentions.speaks_of_added_papers(instruction):
        added = added[:MOST_ADDED]
    elif not sure and mentions.speaks_of_a_paper(
        instruction
    ):  # In words that code cannot match, such as a translation.
        added = [study for study in added if study.key not in cited][:MOST_GUESSED]
    else:
        added = []
    if added:
        lines.append(f"- papers that the student added to the plan, the latest first: {_markers(added, ', ')}")
    note = "\n".join([material.prompt_text("named_papers"), *lines]) if lines else ""
    return [*(study for mention in found for study in mention.studies), *added], note


def _first(found: Sequence[mentions.Mention], papers: int) -> list[mentions.Mention]:
    """Until they hold that many papers."""
    before = accumulate((len(mention.studies) for mention in found), initial=0)
    return [mention for mention, count in zip(found, before, strict=False) if count < papers]


def _markers(studies: Sequence[Study], between: str) -> str:
    return between.join(markup.marker([study.key]) for study in studies)


def _closest(studies: Sequence[Study], wording: str) -> list[Study]:
    wanted = text.vocabulary(wording)
    return sorted(studies, key=lambda study: -len(wanted & text.vocabulary(study.record.text)))


def _in_brief(study: Study) -> Study:
    return replace(study, record=replace(study.record, abstract=abstracts.gist(study.record)))
