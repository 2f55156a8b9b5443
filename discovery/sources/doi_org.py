"""doi.org, which knows whether a DOI exists, whichever agency registered it."""

import json
from urllib.parse import quote

from django.conf import settings

from discovery.sources import http
from discovery.sources.protocol import SourceError

LABEL = "doi.org"
FOUND = (1, 200)  # Its response codes for a DOI with values, and for one without.


class DoiOrg(http.Service):
    name = "doi"


def is_enabled() -> bool:
    return "doi" in settings.SHAMRA_SOURCES


def is_registered(doi: str) -> bool:
    """Raises SourceError if doi.org does not answer."""
    # The DOI keeps its slashes, as doi.org writes them, unless "/." could be read as a relative path.
    service, name = DoiOrg(), quote(doi, safe="" if "/." in doi else "/")
    return bool(service.get_one(f"{service.url}/api/handles/{name}", {}, _exists, interval=0.2))


def _exists(body: bytes) -> bool:
    if (code := json.loads(body)["responseCode"]) not in (*FOUND, 100):
        raise SourceError("bad_reply")
    return code in FOUND
