"""The admin pages for templates and rules. Plans are not registered, so an administrator cannot read them."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from research_plans.evidence_mode.sections import unknown_slots
from research_plans.forms.styles import StyleForm
from research_plans.models import CitationStyle, PlanTemplate, Policy, Project, TemplateCoverField, TemplateSection
from research_plans.models.templates import BY_METHOD
from research_plans.outlines.templates import SHIPPED, shipped

WIDGETS: Any = {
    models.TextField: {"widget": forms.Textarea({"rows": 4, "cols": 90, "dir": "auto"})},
    models.CharField: {"widget": forms.TextInput({"size": 40, "dir": "auto"})},
}


class CopyForm(forms.ModelForm):
    source = forms.ChoiceField(label=_("A copy of"))

    class Meta:
        model = PlanTemplate
        fields = ["slug", "name_en", "name_ar"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.sources = {name: shipped(name) for name in SHIPPED}
        self.sources |= {row.slug: row.template for row in PlanTemplate.objects.all()}
        self.fields["source"] = forms.ChoiceField(label=_("A copy of"), choices=[(name, name) for name in self.sources])

    def clean_slug(self) -> str:
        if self.cleaned_data["slug"] in SHIPPED:
            raise forms.ValidationError(_("A template that comes with Shamra has this id."))
        return str(self.cleaned_data["slug"])


class SectionForm(forms.ModelForm):
    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if given.get("form") != "references" and given.get("words") == 0:
            self.add_error("words", _("A section needs a share of the words."))
        for name in ("guidance_en", "guidance_ar"):
            if unknown := unknown_slots(given.get(name, "")):
                self.add_error(name, _("Shamra cannot fill in: %(slots)s") % {"slots": " ".join(unknown)})


class Sections(forms.BaseInlineFormSet):
    def clean(self) -> None:
        super().clean()
        if any(self.errors):
            return
        kept = [form.cleaned_data for form in self.forms if form.cleaned_data and not form.cleaned_data["DELETE"]]
        always = [row["form"] for row in kept if row["include"] == "always"]
        lists = [row for row in kept if row["form"] == "references"]
        if always.count("prose") < 2 or "references" not in always or len(lists) > 1:
            message = _("A template always includes at least two sections of text, and exactly one reference list.")
            raise forms.ValidationError(message)


class SectionInline(admin.StackedInline):
    model, form, formset, extra = TemplateSection, SectionForm, Sections, 0
    formfield_overrides = WIDGETS
    fieldsets = [
        (None, {"fields": [("heading_en", "heading_ar"), ("slug", "position", "words"), ("form", "include")]}),
        (
            _("For the model"),
            {
                "classes": ["collapse"],
                "fields": [
                    *("description_en", "description_ar", "evidence", "instructions"),
                    *(f"for_{method}" for method in BY_METHOD),
                ],
            },
        ),
        (_("For an evidence outline"), {"classes": ["collapse"], "fields": ["guidance_en", "guidance_ar"]}),
    ]


class CoverInline(admin.StackedInline):
    model, extra = TemplateCoverField, 0
    formfield_overrides = WIDGETS
    fieldsets = [
        (None, {"fields": [("label_en", "label_ar"), ("default_en", "default_ar"), ("slug", "position", "place")]}),
        (_("Wording"), {"classes": ["collapse"], "fields": ["line_en", "line_ar", "required"]}),
    ]


@admin.register(PlanTemplate)
class PlanTemplateAdmin(admin.ModelAdmin):
    """A template starts as a copy of another, and is then adapted."""

    list_display = ["slug", "name_en", "name_ar", "offered"]
    formfield_overrides = WIDGETS
    save_on_top = True

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if not obj:
            return [(None, {"fields": ["source", "slug", "name_en", "name_ar"]})]
        about = ["slug", ("name_en", "name_ar"), "about_en", "about_ar", "offered", "words"]
        about += ["style", "skips_kinship", "earlier_work"]
        fonts = [("font_en", "size_en"), ("font_ar", "size_ar"), ("paper", "line_spacing")]
        margins = [("margin_top", "margin_bottom"), ("margin_start", "margin_end")]
        return [
            (None, {"fields": about, "description": _("Plans that already use this template do not change with it.")}),
            (_("The page"), {"fields": fonts + margins}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["slug"] if obj else []

    def get_inlines(self, request: HttpRequest, obj: Any = None) -> Any:
        return [SectionInline, CoverInline] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, **kwargs | ({} if obj else {"form": CopyForm}))

    def save_model(self, request: HttpRequest, obj: PlanTemplate, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            obj.save_as_copy_of(form.sources[form.cleaned_data["source"]])

    def response_add(self, request: HttpRequest, obj: PlanTemplate, post_url_continue: Any = None) -> HttpResponse:
        return redirect("admin:research_plans_plantemplate_change", obj.pk)


@admin.register(CitationStyle)
class CitationStyleAdmin(admin.ModelAdmin):
    """Uploading another file under a style's id changes every plan that uses it."""

    form, list_display = StyleForm, ["name", "title"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name", "title"] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, forbidden, _protected = super().get_deleted_objects(objs, request)
        names = [style.name for style in objs]
        plans = Project.objects.filter(style__in=names).count()
        users = [_("Plans that use it: %(total)s") % {"total": plans}] * bool(plans)
        return deleted, counts, forbidden, users + list(map(str, PlanTemplate.objects.filter(style__in=names)))


@admin.register(Policy)
class PolicyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect("admin:research_plans_policy_change", Policy.objects.get_or_create(pk=1)[0].pk)

    def response_post_save_change(self, request: HttpRequest, obj: Policy) -> Any:
        return redirect("admin:index")
