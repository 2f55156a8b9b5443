"""Finds the sections that a change to the study design makes out of date."""

from research_plans.citations import markup, passages
from research_plans.outlines.templates import SectionTemplate
from research_plans.review.sentences import prose
from research_plans.values import StudyDesign


def outdated(markdown: str, template: SectionTemplate, old: StudyDesign, new: StudyDesign) -> list[str]:
    """Names the changed parts that the section rests on, or whose old words it still uses in uncited sentences."""
    was, now = old.parts(), new.parts()
    own_text = " ".join(sentence for _, sentence in prose(markdown) if not markup.MARKER.search(sentence))

    def still_said(name: str) -> bool:
        dropped = passages.subject_of(markup.plain(was[name])) - passages.subject_of(" ".join(now.values()))
        return name != "title" and bool(dropped) and passages.share_found(dropped, own_text) > 0.7

    return [name for name in was if was[name] != now[name] and (name in template.rests_on or still_said(name))]
