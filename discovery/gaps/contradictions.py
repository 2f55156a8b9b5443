"""Findings that disagree. The model names sentences by number, so every passage shown is the paper's own."""

from collections.abc import Mapping
from pathlib import Path

from discovery.gaps.report import Gap, GapReport
from discovery.ranking import phrases
from discovery.records.record import Record
from shamra import text
from shamra.llm import prompts, schemas
from shamra.llm.prompts import LANGUAGE_NAMES, Excerpt, Prompt, as_data, fenced
from shamra.llm.protocol import LLM

MOST_PAPERS = 40  # The best-ranked papers with an abstract, which the model reads in one call.
LAST_SENTENCES = 4  # Only the end of each abstract is sent, since that is where it states its findings.
_PAIR = schemas.record(first=schemas.string(12), second=schemas.string(12), subject=schemas.string(120))
SCHEMA = schemas.record(contradictions=schemas.array(_PAIR, 0, 5))


def find(llm: LLM, papers: Mapping[int, Record], report: GapReport, query: str, language: str) -> list[Gap]:
    """Asks the model for contradictions among the best papers. Those on one topic are listed next to each other."""
    best = [paper_id for paper_id, record in papers.items() if record.abstract][:MOST_PAPERS]
    by_topic = (paper_id for cluster in report.clusters for paper_id in cluster["papers"] if paper_id in best)
    sentences: dict[str, tuple[int, str]] = {}
    excerpts = []
    for number, paper_id in enumerate(dict.fromkeys([*by_topic, *best]), start=1):
        abstract = phrases.without_notice(papers[paper_id].abstract)
        ending = [sentence for sentence in text.sentences(abstract) if len(sentence) < 700][-LAST_SENTENCES:]
        numbered = {f"{number}.{at}": sentence for at, sentence in enumerate(ending, start=1)}
        sentences |= {name: (paper_id, sentence) for name, sentence in numbered.items()}
        body = "\n".join(f"{name} {sentence}" for name, sentence in numbered.items())
        excerpts.append(Excerpt("paper", as_data(text.shorten(papers[paper_id].title, 200)), body))
    instructions = prompts.load(Path(__file__).with_name("contradictions.md"))
    request = f"List the contradictions, if there are any. Write each subject in {LANGUAGE_NAMES[language]}."
    reply = llm.fill(Prompt("contradictions", instructions, fenced("topic", query), tuple(excerpts), request), SCHEMA)
    gaps: dict[frozenset[int], Gap] = {}
    for pair in reply["contradictions"]:
        one, other = sentences.get(pair["first"].strip()), sentences.get(pair["second"].strip())
        if one and other and one[0] != other[0] and one[1] != other[1] and (subject := text.one_line(pair["subject"])):
            gap = Gap("contradiction", [subject], [one[0], other[0]], passages=[one[1], other[1]])
            gaps.setdefault(frozenset(gap.papers), gap)
    return list(gaps.values())
