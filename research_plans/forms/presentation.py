from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from discovery.services import DETAILS, PaperForm, typed
from research_plans import limits
from research_plans.citations.styles import catalogue
from research_plans.editing import cover
from research_plans.forms.fields import TextField
from research_plans.models import Evidence, Project
from research_plans.models.styles import offered_styles, style_named, validate_style
from research_plans.outlines.templates import translated
from shamra import text
from shamra.forms import mark, marks_of


class PresentationForm(forms.Form):
    style = forms.CharField(label=_("Citation style"), validators=[validate_style], required=False)
    researcher = forms.ChoiceField(choices=Project.Researcher, required=False)

    def __init__(self, project: Project, data: Any = None, saved: str = "") -> None:
        """`saved` holds the checksums of the values that this page has saved since it was loaded."""
        super().__init__(data, initial={"style": project.style, "researcher": project.researcher})
        self.cover = {f"cover-{field.id}": field for field in project.plan_template.cover}
        for name, field in self.cover.items():
            # In the plan's language, since a label such as "The title in English" depends on it.
            label = field.label[project.language] if field.place == "title" else translated(field.label)
            self.fields[name], self.initial[name] = TextField(label, limits.LONGEST_TITLE), cover.value(project, field)
        self.cover_fields = [self[name] for name in self.cover]
        self.shown = saved or self.data.get("shown") or marks_of(self.initial)
        self.sent = {name: self.data[name] for name in self.fields if name in self.data}
        # A field that is sent back as it was shown must not undo what someone has changed since.
        marks = (saved or self.data.get("shown", "")).split()
        self.typed = {name: value for name, value in self.sent.items() if mark(name, value) not in marks}

    @property
    def styles(self) -> dict[str, Any]:
        chosen = style_named(self["style"].value() or "")
        return offered_styles() | (
            {chosen.name: chosen.title} if chosen and chosen.name not in catalogue.LABELS else {}
        )

    def choice(self, name: str) -> str | None:
        return self.cleaned_data[name] if name in self.typed else None

    @property
    def cover_values(self) -> dict[str, str]:
        sent = (name for name in self.cover if name in self.typed)
        return {self.cover[name].id: text.one_line(self.cleaned_data[name]) for name in sent}


class ReferenceForm(PaperForm):
    """Corrects a reference. Its title, abstract and DOI stay fixed, so that it cannot become another work."""

    CORRECTABLE = ("authors", "year", "type", *DETAILS)

    def __init__(self, evidence: Evidence, data: Mapping[str, Any] | None = None) -> None:
        self.before = evidence.study.record
        shown = typed(self.before)
        sent = None if data is None else {name: data[name] for name in (*self.CORRECTABLE, "shown") if name in data}
        super().__init__(None if sent is None else shown | sent, initial=shown)
        for name in set(self.fields) - {*self.CORRECTABLE, "shown", "title", "doi"}:
            del self.fields[name]

    @property
    def changes(self) -> dict[str, Any]:
        found = self.corrections(self.before)
        return {
            name: value for name, value in found.items() if name not in ("title", "title_markup", "doi", "language")
        }
