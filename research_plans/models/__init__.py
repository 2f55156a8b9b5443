from research_plans.models.collaboration import Comment, Link, Membership, Visit
from research_plans.models.history import DesignChange, KnownClaim, Provenance
from research_plans.models.jobs import Job, Proposal
from research_plans.models.projects import Evidence, Project
from research_plans.models.sections import Citation, Section, SectionVersion
from research_plans.models.styles import CitationStyle, Typesetting
from research_plans.models.templates import PlanTemplate, Policy, TemplateCoverField, TemplateSection
