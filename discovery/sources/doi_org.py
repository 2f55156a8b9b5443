"""doi.org, which knows whether a DOI exists, whichever agency registered it."""

from urllib.parse import quote

from django.conf import settings

from discovery.sources import http
from discovery.sources.protocol import SourceError

LABEL = "doi.org"
FOUND = (1, 200)  # Its response codes for a DOI with values, and for one without.


def is_enabled() -> bool:
    return "doi" in settings.SHAMRA_SOURCES


def is_registered(doi: str) -> bool:
    """Raises SourceError."""
    url, contact = settings.SHAMRA_DOI_URL, settings.SHAMRA_CONTACT_EMAIL
    try:
        # Its slashes stay, as doi.org writes them, unless they would make a step in the path.
        name = quote(doi, safe="" if "/." in doi else "/")
        reply = http.get_json(f"{url}/api/handles/{name}", {}, interval=0.2, contact=contact, paced_with=url)
    except SourceError as error:
        if error.status == 404:
            return False
        raise
    if not isinstance(reply, dict) or reply.get("responseCode") not in (*FOUND, 100):
        raise SourceError("bad_reply")
    return reply["responseCode"] in FOUND
