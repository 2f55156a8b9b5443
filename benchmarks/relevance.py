"""Whether retrieval without a model keeps to the topic, and finds nothing where there is nothing.

The topics are model-written. A paper counts as in the field when the corpus files it under the topic's collection.
"""

import gzip
import json
import os
from pathlib import Path

from benchmarks import corpora

COVERED = {
    "Why Black men leave the teaching profession": "education",
    "Designing an introductory data science curriculum": "education",
    "The influence of advertising on gambling harm": "psychology",
    "Deep learning for detecting epileptic seizures": "health",
    "Predicting hospital readmission from electronic health records": "health",
    "User trust in conversational agents": "computing",
    "Comparing OpenACC and CUDA performance": "computing",
    "Copyright of works made with generative AI": "generative-ai",
    "Innovation policy and the Sustainable Development Goals": "sustainability",
    "Passive acoustic monitoring of fin whales": "ecology",
}
UNCOVERED = (
    "Counterpoint in the keyboard fugues of the eighteenth century",
    "The economic impact of cruise tourism on Caribbean ports",
    "Corrosion of steel reinforcement in marine concrete",
    "Deep learning for classifying galaxy morphology",
    "Sleep quality and injury among professional footballers",
    "Grammatical gender in Bantu languages",
    "تصميم الهوائيات لشبكات الجيل الخامس",
    "أثر ملوحة مياه الري في نمو نخيل التمر",
    "علاج التهاب المفاصل بالخلايا الجذعية",
    "الخصائص الميكانيكية للخرسانة المسلحة بالألياف",
)


def main() -> None:
    corpora.load()
    with gzip.open(Path(os.environ["SHAMRA_TEST_DATA"], "corpora/english.jsonl.gz"), "rt", encoding="utf-8") as lines:
        collections = {paper["id"]: paper["collection"] for paper in map(json.loads, lines)}

    def found(title: str) -> list[str | None]:
        return [collections.get(paper) for paper in corpora.evidence_for(title)]

    covered = {title: found(title) for title in COVERED}
    in_field = sum(papers.count(COVERED[title]) for title, papers in covered.items())
    print(f"Covered topics: papers found {[len(papers) for papers in covered.values()]}")
    print(f"  in the topic's field: {in_field} of {sum(map(len, covered.values()))}")
    print(f"Uncovered topics: papers found {[len(found(title)) for title in UNCOVERED]}")


if __name__ == "__main__":
    main()
