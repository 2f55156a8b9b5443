from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery.indexes import embedded, search, spaces, upkeep, vectors
from discovery.management.terminal import LibraryCommand
from shamra.errors import Problem
from shamra.llm.failures import ModelError


class Command(LibraryCommand):
    summary = gettext_lazy("Rebuild the search index while searches go on, and embed the papers that need it.")

    def handle(self, *args: Any, **options: Any) -> None:
        def progress(done: int) -> None:
            self.say_progress(_("Papers indexed: %(count)s") % {"count": done})

        count = (upkeep.cluster() or embedded.Embedded()).rebuild(progress)
        self.stdout.write(_("Papers indexed: %(count)s") % {"count": count})
        vectors.forget_refusals()
        # Embedding a paper detects a changed model. With none waiting, the model has to be checked directly.
        if settings.SHAMRA_EMBEDDER and count and not vectors.waiting().exists():
            try:
                spaces.check_model("embed_papers")
            except ModelError as error:
                message = search.explain("meaning_stalled", str(error))
                raise Problem(error.cause, message, _("Check the SHAMRA_EMBEDDING settings.")) from None
        self.embed_waiting_papers()
