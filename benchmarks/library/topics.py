"""Whether an Arabic topic brings English papers into a plan by meaning alone, and none where there are none.

The topics are model-written. A paper counts as in the field when the corpus files it under the topic's collection.
"""

import random

from django.conf import settings

from benchmarks import corpora
from benchmarks.library import driver, synthetic
from discovery.indexes import vectors

PAPERS = 600
COVERED = {
    "أسباب ترك المعلمين السود مهنة التدريس": "education",
    "أثر الإعلانات في أضرار المقامرة": "psychology",
    "التعلم العميق في تشخيص الأمراض من الصور الطبية": "health",
    "ثقة المستخدمين في روبوتات المحادثة": "computing",
    "حقوق المؤلف في أعمال الذكاء الاصطناعي التوليدي": "generative-ai",
    "سياسات الابتكار وأهداف التنمية المستدامة": "sustainability",
    "الرصد الصوتي للحيتان": "ecology",
}
UNCOVERED = (
    "تصميم الهوائيات لشبكات الجيل الخامس",
    "أثر ملوحة مياه الري في نمو نخيل التمر",
    "الخصائص الميكانيكية للخرسانة المسلحة بالألياف",
    "الصورة الشعرية في الشعر الأندلسي",
    "أحكام الوقف في الفقه المالكي",
    "جودة النوم والإصابات لدى لاعبي كرة القدم",
    "علاج التهاب المفاصل بالخلايا الجذعية",
)


def main() -> None:
    if not settings.SHAMRA_EMBEDDER:
        print("Needs SHAMRA_EMBEDDING_MODEL.")
        return
    papers = random.Random(0).sample(synthetic.corpus("english"), PAPERS)
    collections = {paper["id"]: paper["collection"] for paper in papers}
    driver.command("import", driver.written(papers))
    while vectors.embed_some():
        pass

    def found(title: str) -> list[str]:
        return [collections[paper] for paper in corpora.evidence_for(title)]

    covered = {title: found(title) for title in COVERED}
    in_field = sum(fields.count(COVERED[title]) for title, fields in covered.items())
    print(
        f"Covered topics: papers found {[len(fields) for fields in covered.values()]}, {in_field} in the topic's field"
    )
    print(f"Uncovered topics: papers found {[len(found(title)) for title in UNCOVERED]}")
    driver.empty_the_library()
