from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from discovery import upkeep
from discovery.indexes import embedded, vectors
from discovery.management.terminal import LibraryCommand


class Command(LibraryCommand):
    summary = gettext_lazy("Rebuild the search index while searches go on, and embed the papers that need it.")

    def handle(self, *args: Any, **options: Any) -> None:
        def progress(done: int) -> None:
            self.say_now_and_then(_("Papers indexed: %(count)s") % {"count": done})

        count = (upkeep.cluster() or embedded.Embedded()).rebuild(progress)
        self.stdout.write(_("Papers indexed: %(count)s") % {"count": count})
        vectors.forget_refusals()
        self.embed_waiting_papers()
