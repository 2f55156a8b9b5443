"""The messages that say why two records were linked, or were left for a person to decide."""

from django.utils.translation import gettext_lazy as _

LINKED = {
    "identical": _("The records are identical."),
    "doi": _("Same DOI, and the title or the pages agree."),
    "pages": _("Same pages of the same publication, and the title or the authors agree."),
    "authors": _("Same title and authors, and nothing conflicts."),
    "abstract": _("Same title and abstract."),
    "id": _("Same title and the same id in its file, and nothing conflicts."),
    "translation": _("The repository gives them as one work in two languages."),
    "person": _("Merged on review."),
}
DOUBTFUL = {
    "shared_doi": _("They have one DOI, but look like different works. One of the DOIs may be wrong."),
    "ambiguous": _("One record fits more than one work."),
    "sparse": _("The titles agree, but there is too little else to be sure."),
    "title": _("The titles differ in a word that may matter."),
    "doi": _("They are alike, but their DOIs differ."),
    "authors": _("They are alike, but their authors differ."),
    "year": _("They are alike, but their years differ."),
    "volume": _("They are alike, but their volumes differ."),
    "issue": _("They are alike, but their issues differ."),
    "pages": _("They are alike, but their pages differ."),
    "type": _("They are alike, but are different kinds of work."),
    "venue": _("They are alike, but appeared in different places."),
    "abstract": _("They are alike, but their abstracts differ."),
}
