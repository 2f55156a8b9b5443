"""Rewrites one section from the researcher's instruction, or to fit a changed design."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from research_plans.agents import material, planner, writer
from research_plans.citations import markup
from research_plans.outlines.templates import SectionTemplate
from research_plans.values import Brief, Draft, Finding
from shamra import text
from shamra.llm.prompts import as_data, fenced
from shamra.llm.protocol import LLM

FEWEST_WORDS, MOST_WORDS = 20, 3000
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
    share = planner.evidence_for(about, template, context.design, analysis, citable)
    changes = "\n".join(f"- {name} was: {as_data(was)}" for name, was in (design_changes or {}).items())
    own = "\n".join(f"<sentence>{sentence}</sentence>" for sentence in own_sentences)
    task = material.joined(
        material.of_draft(markdown),
        material.prompt_text("rewrite"),
        changes and f"The design has changed since the draft. Bring the section into line with it.\n{changes}",
        own and f"The student wrote these. Keep each word for word, unless the change cannot be made so:\n{own}",
        passage and f"The instruction is about this passage. Leave the rest as it is.\n{fenced('sentence', passage)}",
        instruction and f"The student's instruction: {as_data(instruction)}",
    )
    others = {title: other for title, other in written.items() if title != brief.title and template.form == "summary"}
    evidence = [*cited, *(study for study in share if study not in cited)]
    return writer.write_section(llm, context, brief, template, evidence, others, lambda so_far: None, task=task)
