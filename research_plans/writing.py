"""The last step of a run: the sections that are still missing, saved one by one as they land."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from django.conf import settings

from research_plans.agents import planner, writer
from research_plans.citations.claims import claims_in
from research_plans.evidence_mode.sections import assemble
from research_plans.models import Citation, Project, Section, SectionVersion
from research_plans.values import Draft
from shamra.llm.gateway import Gateway
from shamra.runs import parallel
from shamra.runs.leases import Lease


def write_sections(lease: Lease, project: Project, model: Callable[[], Gateway]) -> None:
    writing = _Writing(lease, project)
    if project.mode == Project.Mode.EVIDENCE:
        writing.assemble()
    else:
        llm = model()
        writing.write(llm, forms=("prose", "timeline"))
        writing.write(llm, forms=("summary",))


class _Writing:
    def __init__(self, lease: Lease, project: Project) -> None:
        self.lease, self.project = lease, project
        self.sections = {section.slug: section for section in project.sections.select_related("current")}
        self.studies = project.studies()
        self.evidence_ids = dict(project.evidence.values_list("key", "pk"))
        outline = [section.brief for section in self.sections.values()]
        self.commission = writer.Commission(
            project.topic, project.asked, project.study_design, outline, self.studies, project.outline_edits
        )
        self.arriving: dict[str, str] = {}  # Filled by the writers' threads, emptied by `flush`.

    def assemble(self) -> None:
        given = self.commission
        drafts = assemble(
            given.topic, given.questions, given.design, given.outline, self.project.section_templates, self.studies
        )
        with self.lease.writing():
            for slug, draft in drafts.items():
                if not self.sections[slug].current:
                    self.save("", slug, draft)

    def write(self, llm: Gateway, forms: tuple[str, ...]) -> None:
        findings, templates = self.project.findings(), self.project.section_templates

        def write_one(section: Section) -> Draft:
            brief, template = section.brief, templates[section.slug]
            evidence = planner.evidence_for(brief, template, findings, self.studies)
            finished = {other.title: other.current.markdown for other in self.sections.values() if other.current}
            on_text = partial(self.arriving.__setitem__, section.slug)
            mend = self.project.mode != Project.Mode.QUICK  # Quick mode promises one call.
            return writer.write_section(llm, self.commission, brief, template, evidence, finished, on_text, mend=mend)

        missing = [section for section in self.sections.values() if section.form in forms and not section.current]
        parallel.side_by_side(
            self.lease,
            {section.slug: partial(write_one, section) for section in missing},
            partial(self.save, llm.config.name),
            limit=settings.SHAMRA_MODEL_CONCURRENCY,
            flush=self.flush,
        )

    def flush(self) -> None:
        slugs = list(self.arriving)
        for slug in slugs:
            section = self.sections[slug]
            self._update(section, draft=self.commission.vet_unfinished(self.arriving.pop(slug), section.brief))
        if slugs:
            self.project.store()

    def save(self, model: str, slug: str, draft: Draft) -> None:
        section, claims = self.sections[slug], list(claims_in(draft.markdown, self.studies))
        version = SectionVersion.objects.create(
            section=section,
            markdown=draft.markdown,
            written_by=SectionVersion.Writer.MODEL if model else SectionVersion.Writer.CODE,
            model=model,
            user_id=self.lease.run.user_id,
            warnings=[asdict(notice) for notice in draft.notices],
        )
        Citation.objects.bulk_create(
            Citation(
                version=version,
                evidence_id=self.evidence_ids[claim.key],
                offset=claim.offset,
                claim=claim.text,
                passage=claim.passage,
                verdict=claim.verdict,
            )
            for claim in claims
        )
        self.arriving.pop(slug, None)
        self._update(section, current=version, draft="")
        self.project.store()

    def _update(self, section: Section, **changes: object) -> None:
        for name, value in {**changes, "revision": self.project.revision + 1}.items():
            setattr(section, name, value)
        section.save(update_fields=[*changes, "revision"])
