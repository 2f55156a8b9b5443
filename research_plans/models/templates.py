"""What an administrator sets: departments' templates, and what the installation allows."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models, transaction
from django.utils.translation import gettext_lazy as _

from research_plans import limits
from research_plans.models.styles import validate_style
from research_plans.outlines.templates import (
    DEFAULT_WORDS,
    OTHER_METHODS,
    SHIPPED,
    CoverField,
    Page,
    SectionTemplate,
    Template,
    Wording,
    shipped,
)
from research_plans.values import METHODS
from shamra import text

LANGUAGES = ("en", "ar")
# A font's name is written into LaTeX without escaping.
FONT_NAME = RegexValidator(r"\A[^\W_]+(?:[ .-][^\W_]+)*\Z", _("A font's name has only letters, digits and spaces."))
BY_METHOD = (OTHER_METHODS, *METHODS)
PAGE_FIELDS = list(vars(Page()))


def _between(least: float, most: float) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def _wording(row: models.Model, name: str) -> Wording:
    """A language that is left empty takes the other's."""
    en, ar = (text.clean(getattr(row, f"{name}_{language}")) for language in LANGUAGES)
    return {"en": en or ar, "ar": ar or en}


def _columns(source: object, *names: str) -> dict[str, Any]:
    return {f"{name}_{language}": getattr(source, name).get(language, "") for name in names for language in LANGUAGES}


class Policy(models.Model):
    """The installation's rules for plans. There is at most one row."""

    evidence_only = models.BooleanField(
        _("evidence outlines only"),
        default=False,
        help_text=_("No model writes, rewrites or judges any plan. Plans that exist stay, and can be edited by hand."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("rules for plans")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def forbids_models(cls) -> bool:
        return cls.objects.filter(evidence_only=True).exists()


class PlanTemplate(models.Model):
    slug = models.SlugField(_("id"), max_length=60, unique=True, help_text=_("For the API and the command."))
    name_en = models.CharField(_("name in English"), max_length=120)
    name_ar = models.CharField(_("name in Arabic"), max_length=120)
    about_en = models.CharField(_("description in English"), max_length=300, blank=True)
    about_ar = models.CharField(_("description in Arabic"), max_length=300, blank=True)
    offered = models.BooleanField(_("offered to users"), default=True)
    words = models.PositiveIntegerField(
        _("Length in words"),
        default=DEFAULT_WORDS,
        validators=_between(limits.FEWEST_WORDS, limits.MOST_WORDS),
    )
    style = models.CharField(
        _("Citation style"),
        max_length=200,
        default="apa",
        help_text=_("apa, ieee, vancouver, footnotes, harvard, chicago, mla, or the id of any other CSL style."),
    )
    skips_kinship = models.BooleanField(_("sort references without Ibn and Abu"), default=False)
    earlier_work = models.CharField(
        _("words for a work cited earlier"),
        max_length=40,
        blank=True,
        help_text=_("In Arabic footnotes, such as مرجع سابق. If empty, المرجع السابق."),
    )
    paper = models.CharField(_("paper"), max_length=10, choices={"a4": "A4", "letter": "Letter"}, default="a4")
    font_en = models.CharField(_("Latin font"), max_length=60, validators=[FONT_NAME])
    size_en = models.FloatField(_("Latin size in points"), default=12, validators=_between(8, 24))
    font_ar = models.CharField(_("Arabic font"), max_length=60, validators=[FONT_NAME])
    size_ar = models.FloatField(_("Arabic size in points"), default=14, validators=_between(8, 24))
    line_spacing = models.FloatField(_("line spacing"), default=1.5, validators=_between(1, 3))
    margin_top = models.FloatField(_("top margin in cm"), default=2.5, validators=_between(1, 5))
    margin_bottom = models.FloatField(_("bottom margin in cm"), default=2.5, validators=_between(1, 5))
    margin_start = models.FloatField(_("binding margin in cm"), default=2.5, validators=_between(1, 5))
    margin_end = models.FloatField(_("outer margin in cm"), default=2.5, validators=_between(1, 5))

    class Meta:
        ordering = ["id"]
        verbose_name = _("plan template")
        verbose_name_plural = _("plan templates")

    def __str__(self) -> str:
        return self.slug

    def clean(self) -> None:
        try:
            validate_style(self.style)
        except ValidationError as error:
            raise ValidationError({"style": error}) from None

    @property
    def template(self) -> Template:
        return Template(
            self.slug,
            _wording(self, "name"),
            _wording(self, "about"),
            [row.template for row in self.sections.all()],
            [row.template for row in self.cover.all()],
            Page(**{name: getattr(self, name) for name in PAGE_FIELDS}),
            self.words,
            self.style,
            self.skips_kinship,
            self.earlier_work,
        )

    @transaction.atomic
    def save_as_copy_of(self, source: Template) -> None:
        own = {name: getattr(source, name) for name in ("words", "style", "skips_kinship", "earlier_work")}
        for name, value in (own | vars(source.page) | _columns(source, "about")).items():
            setattr(self, name, value)
        self.save()
        for at, section in enumerate(source.sections, start=1):
            self.sections.create(
                slug=section.id,
                position=10 * at,
                **{name: getattr(section, name) for name in TemplateSection.AS_THEY_ARE},
                **_columns(section, "heading", "description", "guidance"),
                **{f"for_{method}": section.by_method.get(method, "") for method in BY_METHOD},
            )
        for at, line in enumerate(source.cover, start=1):
            details = _columns(line, "label", "line", "default")
            self.cover.create(slug=line.id, position=10 * at, place=line.place, required=line.required, **details)


class _Row(models.Model):
    slug = models.SlugField(_("id"), max_length=60)
    position = models.PositiveSmallIntegerField(_("order"))

    class Meta:
        abstract = True
        ordering = ["position", "id"]
        unique_together = [("owner", "slug")]


class TemplateSection(_Row):
    AS_THEY_ARE = ("words", "form", "include", "evidence", "draws_on", "rests_on", "instructions")
    FORMS = {"prose": _("Text"), "summary": _("Summary, written last"), "timeline": _("Timeline")}
    FORMS |= {"references": _("Reference list")}
    INCLUDE = {"always": _("Always"), "optional": _("If the student chooses")}
    INCLUDE |= {"with_hypotheses": _("If the study has hypotheses")}
    EVIDENCE = {"none": _("None"), "some": _("The nearest few"), "all": _("All")}

    owner = models.ForeignKey(PlanTemplate, models.CASCADE, related_name="sections")
    heading_en = models.CharField(_("heading in English"), max_length=120)
    heading_ar = models.CharField(_("heading in Arabic"), max_length=120)
    description_en = models.CharField(_("description in English"), max_length=300, blank=True)
    description_ar = models.CharField(_("description in Arabic"), max_length=300, blank=True)
    words = models.PositiveSmallIntegerField(_("share of the words"), default=150)
    form = models.CharField(_("kind"), max_length=20, choices=FORMS, default="prose")
    include = models.CharField(_("included"), max_length=20, choices=INCLUDE, default="always")
    evidence = models.CharField(_("papers that the writer sees"), max_length=10, choices=EVIDENCE, default="none")
    draws_on = models.JSONField(default=list, blank=True, editable=False)
    rests_on = models.JSONField(default=list, blank=True, editable=False)
    instructions = models.TextField(_("writing instructions"), blank=True)
    for_other = models.TextField(_("for any kind of study not filled in below"), blank=True)
    for_quantitative = models.TextField(_("Quantitative"), blank=True)
    for_qualitative = models.TextField(_("Qualitative"), blank=True)
    for_mixed = models.TextField(_("Mixed Methods"), blank=True)
    for_computational = models.TextField(_("Computational (models and datasets)"), blank=True)
    for_documentary = models.TextField(_("Documentary or legal analysis"), blank=True)
    guidance_en = models.TextField(_("guidance in English"), blank=True)
    guidance_ar = models.TextField(_("guidance in Arabic"), blank=True)

    class Meta(_Row.Meta):
        verbose_name = _("section")
        verbose_name_plural = _("Sections")

    def __str__(self) -> str:
        return f"{self.heading_en} · {self.heading_ar}"

    @property
    def template(self) -> SectionTemplate:
        given = {name: getattr(self, name) for name in self.AS_THEY_ARE}
        given["words"] *= self.form != "references"
        return SectionTemplate(
            self.slug,
            _wording(self, "heading"),
            _wording(self, "description"),
            by_method={method: rules for method in BY_METHOD if (rules := getattr(self, f"for_{method}"))},
            guidance=_wording(self, "guidance"),
            **given,
        )


class TemplateCoverField(_Row):
    PLACES = {"top": _("At the top"), "title": _("Under the title"), "bottom": _("At the bottom")}

    owner = models.ForeignKey(PlanTemplate, models.CASCADE, related_name="cover")
    label_en = models.CharField(_("name in English"), max_length=120)
    label_ar = models.CharField(_("name in Arabic"), max_length=120)
    line_en = models.TextField(_("wording in English"), blank=True, max_length=300)
    line_ar = models.TextField(
        _("wording in Arabic"),
        blank=True,
        max_length=300,
        help_text=_("{value} is what the student types, and {researcher} the Arabic word that suits them."),
    )
    default_en = models.CharField(_("ready value in English"), max_length=limits.LONGEST_TITLE, blank=True)
    default_ar = models.CharField(_("ready value in Arabic"), max_length=limits.LONGEST_TITLE, blank=True)
    place = models.CharField(_("place"), max_length=10, choices=PLACES, default="bottom")
    required = models.BooleanField(_("a blank until it is filled"), default=True)

    class Meta(_Row.Meta):
        verbose_name = _("cover field")
        verbose_name_plural = _("cover fields")

    def __str__(self) -> str:
        return f"{self.label_en} · {self.label_ar}"

    @property
    def template(self) -> CoverField:
        label, line, default = (_wording(self, name) for name in ("label", "line", "default"))
        return CoverField(self.slug, label, line, self.place, default, self.required)


def offered_templates() -> dict[str, Template]:
    """The templates that users may choose, by id, with the departments' own first."""
    rows = PlanTemplate.objects.filter(offered=True).prefetch_related("sections", "cover")
    return {row.slug: row.template for row in rows} | {name: shipped(name) for name in SHIPPED}
