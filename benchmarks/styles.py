"""Sets Arabic and English works in a sample of the CSL project's styles, and counts what goes wrong.

python -m benchmarks.styles [--styles N] [--show]
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from dataclasses import replace

from benchmarks import corpora

CITING = "[@a0; @e0] [@a1] (p. 4) [@a1] (p. 5) [+@a2] [@a3; @e1; @e2] [+@e3] [@a0]"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--styles", type=int, default=300)
    parser.add_argument("--show", action="store_true", help="name each style that fails, and the Latin words left")
    arguments = parser.parse_args()
    corpora.start()
    from discovery.values import Name, Record
    from research_plans.citations import styles
    from research_plans.citations.styles import catalogue, parts
    from research_plans.values import Study

    def works(prefix: str, base: Record, venue: str, publisher: str) -> list[Study]:
        kinds = [
            replace(base, type="article", venue=venue, volume="12", issue="3", pages="45-60"),
            replace(base, type="book", publisher=publisher, edition="2", translators=base.authors[1:], year=2015),
            replace(base, type="chapter", venue=venue, publisher=publisher, editors=base.authors[1:], year=2016),
            replace(base, type="thesis", degree="masters", publisher=publisher, year=2019),
        ]
        return [Study(f"{prefix}{at}", replace(one, title=f"{one.title} {at}")) for at, one in enumerate(kinds)]

    arabic = Record("عنوان", authors=(Name("الفلاني", "فلان"), Name("النموذجي", "سالم")), year=2021, language="ar")
    english = Record("Title", authors=(Name("Sample", "Ann"), Name("Mock", "Ben")), year=2021)
    by_key = {s.key: s for s in works("a", arabic, "المجلة", "دار المثال") + works("e", english, "Venue", "Press")}
    mentions = parts.mentions_in(CITING)
    studies = [by_key[key] for key in dict.fromkeys(key for mention in mentions for key in mention.keys)]
    shipped = sorted(catalogue.titles())
    distinct = sorted({style.address: name for name in shipped if (style := catalogue.shipped(name))}.values())
    counts, words, times = Counter[str](), Counter[str](), []
    for name in random.Random(1).sample(distinct, arguments.styles):
        style, start = catalogue.shipped(name), time.perf_counter()
        assert style
        bibliography = styles.in_style(studies, styles.Setting(style, "ar", mentions))
        cited = [bibliography.cite(mention, at) for at, mention in enumerate(mentions)]
        entries = {entry.study.key: parts.plain(entry.spans) for entry in bibliography.references}
        times.append(time.perf_counter() - start)
        own = [entry for key, entry in entries.items() if key[0] == "a"]
        own += [span.text for one in cited for span in one.spans if span.key[:1] == "a"]
        latin = set(re.findall(r"[A-Za-zÀ-ÿ]+", " ".join(own)))
        faults = {
            "failed": bibliography.failed,
            "a citation is empty": not all(parts.plain(one.spans + one.names).strip() for one in cited),
            "a page is lost": "4" not in parts.plain(cited[1].spans),
            "an Arabic work has a Latin comma": any(re.search("[,;]", entry) for entry in own),
            "an Arabic work has a Latin word": bool(latin),
        }
        counts.update(fault for fault, holds in faults.items() if holds)
        words.update(latin)
        if arguments.show and any(list(faults.values())[:-1]):
            print(name, [fault for fault, holds in faults.items() if holds])
    print(f"{len(shipped)} names, {len(distinct)} distinct styles, {arguments.styles} tried: {dict(counts)}")
    print(f"Seconds a style: median {statistics.median(times):.2f}, slowest {max(times):.2f}")
    if arguments.show:
        print(words.most_common(60))


if __name__ == "__main__":
    main()
