"""The protocol, the PRISMA-S strategy and the gap report, as Markdown in the reader's language."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from datetime import datetime

from django.utils.translation import gettext as _

from discovery.models import Search, SourceQuery
from discovery.reports.flow import flow_of
from discovery.reports.gaps import GapView
from discovery.searches import notices
from discovery.searches.protocol import ESSENTIAL, FIELDS
from discovery.sources import registry
from shamra import __version__, text


def _plain(content: object) -> str:
    """Escapes text from users and papers, so that it is never read as Markdown."""
    escaped = re.sub(r"[\\`*_\[\]<>|#~&]", r"\\\g<0>", text.one_line(str(content)))
    return re.sub(r"^(\d+(?=[.)])|(?=[-+=]))", r"\1\\", escaped)


def _code(content: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}\n{content}\n{fence}"


def _time(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M:%S UTC")


def _stated(search: Search, name: str) -> str:
    lines = [_plain(line) for line in (search.protocol or {}).get(name, "").splitlines()]
    return "\n".join(f"- {line}" for line in lines) if len(lines) > 1 else "".join(lines) or _("[Not stated]")


def _limits(search: Search) -> str:
    most = _("Most records from one source: %(count)s")
    if search.for_plan:
        most = _("Most records from one query: %(count)s")
    years = _("Years: %(years)s") % {"years": search.years or _("any")}
    venue = _("Venue type: %(type)s") % {"type": notices.VENUES[search.venue]}
    return f"- {years}\n- {venue}\n- {most % {'count': search.limit}}"


def _document(blocks: Callable[[Search], Iterator[str]]) -> Callable[[Search], str]:
    """Makes a generator of Markdown blocks return one text. Empty blocks are left out."""
    return lambda search: "\n\n".join(filter(None, blocks(search))) + "\n"


@_document
def protocol(search: Search) -> Iterator[str]:
    asked = [search.protocol, search.query, search.sources, search.years, search.venue, search.limit]
    frozen = json.dumps([*asked, search.created_at.isoformat()], sort_keys=True)
    yield "# " + _("Review protocol")
    yield _("Frozen on %(time)s, before any source was searched.") % {"time": _time(search.created_at)}
    yield f"SHA-256: `{hashlib.sha256(frozen.encode()).hexdigest()}`"
    for name, label in FIELDS.items():
        if name in ESSENTIAL or name in (search.protocol or {}):
            yield from (f"## {label}", _stated(search, name))
    files = search.source_queries.filter(role="file").values_list("source", flat=True)
    names = [*(registry.LABELS[name] for name in search.sources), *files]
    yield from ("## " + _("Sources"), "\n".join(f"- {_plain(name)}" for name in names))
    yield from ("## " + _("Query"), _code(search.query), _limits(search))


def _source(query: SourceQuery) -> Iterator[str]:
    yield f"### {_plain(notices.label(query))}"
    yield _("Round %(number)s") % {"number": query.round} if query.search.for_plan else ""
    yield _code(query.query) if query.query else ""
    if query.translation:
        yield from (_("The source ran it as:"), _code(query.translation))
    facts = [
        _("Filters sent with the query: %(limits)s") % {"limits": query.limits} if query.limits else "",
        _("Date: %(time)s") % {"time": _time(query.searched_at)},
        notices.outcome(query),
        *notices.warnings(query),
    ]
    yield "\n".join(f"- {_plain(fact)}" for fact in facts if fact)


@_document
def strategy(search: Search) -> Iterator[str]:
    """Headings carry the numbers of the PRISMA-S items that they answer."""
    queries, flow = list(search.source_queries.all()), flow_of(search)
    direct = [query for query in queries if query.role != "citations"]
    yield "# " + _("Search strategy (PRISMA-S)")
    yield "" if search.is_systematic else _("This search was not preregistered, and kept only its best results.")
    yield from ("## " + _("Query"), _code(search.query))
    yield "## " + _("Sources, strategies, dates and totals (items 1, 2, 8, 13, 15)")
    yield _("Each database was searched on its own, through its API. For a file, add the strategy that made it.")
    for query in direct:
        yield from _source(query)
    yield "## " + _("Citation searching (item 5)")
    yield _("Not performed.") if len(direct) == len(queries) else ""
    for query in queries:
        yield from _source(query) if query.role == "citations" else ()
    yield from ("## " + _("Other methods (items 3, 4, 6, 7)"), _stated(search, "other_methods"))
    yield from ("## " + _("Limits (item 9)"), _limits(search))
    yield from (_("Reasons for the limits:"), _stated(search, "limits"))
    yield from ("## " + _("Filters and earlier strategies (items 10, 11)"), _stated(search, "reuse"))
    yield "## " + _("Updates (item 12)")
    if search.parent and search.relation == "rerun":
        update = {"time": _time(search.parent.created_at), "count": search.results.filter(is_new=True).count()}
        yield _("This repeats the search of %(time)s. New records: %(count)s.") % update
    else:
        yield _("This is not an update of an earlier search.")
    yield from ("## " + _("Peer review (item 14)"), _stated(search, "peer_review"))
    yield "## " + _("Deduplication (item 16)")
    arms = [arm for arm in (flow.databases, flow.citations) if arm]
    yield _(
        "Shamra %(version)s compared DOIs, titles, authors, years and pages, and merged records only where nothing "
        "conflicted. Records identified: %(identified)s. Duplicates removed: %(duplicates)s. Doubtful pairs left "
        "for screening: %(doubtful)s."
    ) % {
        "version": __version__,
        "identified": sum(arm.identified for arm in arms),
        "duplicates": sum(arm.duplicates - arm.duplicates_by_hand for arm in arms),
        "doubtful": search.doubtful_pairs,
    }
    if by_hand := sum(arm.duplicates_by_hand for arm in arms):
        yield _("Further duplicates that the screener removed: %(count)s.") % {"count": by_hand}
    yield notices.ARXIV_THANKS if any(query.source == "arxiv" for query in queries) else ""


@_document
def gap_report(search: Search) -> Iterator[str]:
    view = GapView(search)
    yield "# " + _("Gap report")
    yield from (_code(search.query), _("Date: %(time)s") % {"time": _time(search.created_at)})
    yield from map(_plain, view.cautions)
    yield "## " + _("Topics")
    yield "\n".join(f"- {_plain(cluster['name'])}: {len(cluster['papers'])}" for cluster in view.report.clusters)
    for title, empty, gaps in view.sections:
        yield from (f"## {title}", "" if gaps else str(empty))
        for gap in gaps:
            yield from (f"### {_plain(gap.title)}", _plain(gap.statement))
            for hit, passage in gap.papers:
                record = hit.record
                notes = (f"({note})" for note in (record.year, record.retracted and _("Retracted")) if note)
                yield "- " + _plain(" ".join([record.title, *notes, record.link]))
                yield f"  > {_plain(passage)}" if passage else ""
