"""An administrator's upload of a CSL style."""

from typing import Any
from xml.etree.ElementTree import ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from django import forms
from django.utils.translation import gettext_lazy as _

from discovery.values import Name, Record
from research_plans.citations.styles import catalogue, parts
from research_plans.citations.styles.bibliography import Setting
from research_plans.citations.styles.csl import Csl
from research_plans.citations.styles.engine import StyleFailed
from research_plans.models import CitationStyle
from research_plans.values import Study
from shamra import text

LARGEST_FILE = 1_000_000  # In bytes. The largest of the CSL project's styles has a quarter of that.
_TRIAL = [
    Study("a", Record("A title", authors=(Name("Sample", "Ann"),), year=2020, type="article", venue="A journal")),
    Study("b", Record("عنوان", authors=(Name("الفلاني", "فلان"),), year=2020, type="book", language="ar")),
]


class StyleForm(forms.ModelForm):
    file = forms.FileField(label=_("CSL file"), help_text=_("A .csl file of up to 1 MB, such as Zotero uses."))

    class Meta:
        model, fields = CitationStyle, ["name"]

    def clean_name(self) -> str:
        name = self.cleaned_data["name"].lower()
        if catalogue.shipped(name):
            raise forms.ValidationError(_("A style that comes with Shamra has this id. Choose another."))
        return str(name)

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file.size > LARGEST_FILE:
            raise forms.ValidationError(_("The file is larger than 1 MB."))
        try:
            root = fromstring(file.read().lstrip(), forbid_dtd=True)
            style = catalogue.read("uploaded", tostring(root, encoding="unicode"))
        except (ParseError, DefusedXmlException, LookupError, ValueError, RecursionError):
            raise forms.ValidationError(_("The file is not valid XML. Download the style again.")) from None
        if root.tag != f"{catalogue.CSL}style":
            raise forms.ValidationError(_("The file is XML, but not a CSL style."))
        if not style:
            raise forms.ValidationError(_("The file only names another style, which Shamra lacks. Upload that one."))
        defined = {macro.get("name") for macro in style.root.iter(f"{catalogue.CSL}macro")}
        if missing := {element.get("macro") for element in style.root.iter()} - defined - {None}:
            message = _("The style uses the macro “%(name)s”, and does not define it.")
            raise forms.ValidationError(message % {"name": text.shorten(str(missing.pop()), 80)})
        try:
            Csl(_TRIAL, Setting(style, mentions=parts.mentions_in("[@a] [@b] [@a; @b]")))
        except StyleFailed as failure:
            message = _("The style cannot be used. The CSL processor says: %(reason)s")
            raise forms.ValidationError(message % {"reason": text.one_line(str(failure))}) from None
        self.instance.title, self.instance.xml = text.shorten(style.title, 300), style.xml
        return file
