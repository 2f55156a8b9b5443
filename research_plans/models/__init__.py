from research_plans.models.projects import Evidence, Project
from research_plans.models.revising import Job, Proposal
from research_plans.models.sections import Citation, Section, SectionVersion

__all__ = ["Citation", "Evidence", "Job", "Project", "Proposal", "Section", "SectionVersion"]
