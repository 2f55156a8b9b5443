"""The address that an administrator gives, which is the only site that a harvest calls."""

import re
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from django.utils.translation import gettext as _

from discovery.models.harvests import LONGEST_SET, LONGEST_URL
from shamra import text
from shamra.errors import BadInput

_ARGUMENTS = ("verb", "metadataPrefix", "set", "from", "until", "resumptionToken", "identifier")
_PORTS = {"http": 80, "https": 443}


def checked(written: str, set_spec: str) -> tuple[str, str]:
    """The base address and the set. A request that was pasted whole loses its arguments, but gives its set."""
    written = _typed(written)
    try:
        url = base_of(written)
    except ValueError:
        message = _("The address must start with http:// or https://, and have no spaces, user name or password.")
        raise BadInput("invalid_input", message) from None
    if len(url) > LONGEST_URL:
        raise BadInput("invalid_input", _("The address can have up to 500 characters."))
    set_spec = _typed(set_spec or dict(parse_qsl(urlsplit(written).query)).get("set", ""))
    if len(set_spec) > LONGEST_SET or re.search(r"\s", set_spec):
        message = _("A set is given by its code, such as journal:ART, with no spaces and up to 200 characters.")
        raise BadInput("invalid_input", message)
    return url, set_spec


def _typed(written: str) -> str:
    return text.clean(re.sub("[\u200e\u200f\u061c]", "", written))  # Copying from an Arabic page brings these along.


def base_of(url: str) -> str:
    """The address in one spelling, without the protocol's arguments. Raises ValueError."""
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname or "@" in parts.netloc or re.search(r"\s", url):
        raise ValueError(url)
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
    port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
    query = urlencode([(name, value) for name, value in parse_qsl(parts.query) if name not in _ARGUMENTS])
    return f"{parts.scheme}://{host}{port}{quote(parts.path, safe='%/:@~+,;=')}{'?' if query else ''}{query}"


def on_same_site(given: str, other: str) -> bool:
    """Whether a redirect stays on the host and port. It may move from plain HTTP to HTTPS, but not back."""
    one, another = urlsplit(given), urlsplit(other)
    secured = another.scheme == "https" and not one.port
    return one.netloc == another.netloc and (one.scheme == another.scheme or secured)
