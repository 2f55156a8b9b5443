"""Sends requests to the cluster through Elastic's transport layer. Its full client would refuse OpenSearch."""

import base64
import logging
import os
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

import elastic_transport
from django.utils.translation import gettext_lazy as _

from shamra import text
from shamra.database.search_cluster import ClusterConfig
from shamra.errors import Problem

logging.getLogger("elastic_transport").setLevel(logging.CRITICAL)  # It logs tracebacks for errors that we explain.
_SAFE = _("No paper is lost, and the index catches up by itself.")
EXPLANATIONS = {
    "index_unreachable": (
        _("The search cluster cannot be reached."),
        _("Check that it is running and that ELASTICSEARCH_URL is right."),
    ),
    "index_certificate": (
        _("A secure connection to the search cluster could not be made."),
        _("Check ELASTICSEARCH_CA_CERTS, and the client certificate if the cluster asks for one."),
    ),
    "index_access": (
        _("The search cluster refused access."),
        _("Check ELASTICSEARCH_API_KEY, or the name and password in ELASTICSEARCH_URL."),
    ),
    "index_failed": (_("The search cluster reported a fault."), _("Check the cluster's health and its log.")),
    "index_missing": (_("The search index is not built yet."), _("Try again soon, or run `shamra reindex`.")),
    "index_taken": (
        _("The cluster already has an index of this name that Shamra did not make."),
        _("Give ELASTIC_ARABIC_INDEX and ELASTIC_ENGLISH_INDEX other names."),
    ),
    "index_foreign": (
        _("The search index was built from another database."),
        _("Give the indexes other names, or run `shamra reindex` to replace them."),
    ),
}


class ClusterError(Problem):
    status = 503

    def __init__(self, code: str, detail: str = "") -> None:
        self.detail = text.shorten(text.one_line(detail), 200)
        message, advice = EXPLANATIONS[code]
        waits = code not in ("index_taken", "index_foreign")
        shown = f"{message} ({self.detail})" if self.detail else message
        super().__init__(code, shown, f"{advice} {_SAFE}" if waits else advice)


def send(config: ClusterConfig, method: str, path: str, body: Any = None, timeout: float = 60) -> Any:
    """The reply's JSON, or None for a 404. A list is sent as one JSON object a line."""
    headers = {"accept": "application/json"} | _authorization(config)
    if body is not None:
        headers["content-type"] = "application/x-ndjson" if isinstance(body, list) else "application/json"
    try:
        transport = _transport(config, os.getpid())
        meta, reply = transport.perform_request(method, path, body=body, headers=headers, request_timeout=timeout)
    except (elastic_transport.TlsError, ValueError):
        raise ClusterError("index_certificate") from None
    except elastic_transport.TransportError:  # This includes a reply from something that is not a cluster.
        raise ClusterError("index_unreachable") from None
    if meta.status in (401, 403):
        raise ClusterError("index_access")
    if not isinstance(reply, dict):
        raise ClusterError("index_unreachable", f"HTTP {meta.status}")
    if meta.status >= 300 and meta.status != 404:
        raise ClusterError("index_failed", reason_of(reply.get("error")) or f"HTTP {meta.status}")
    return None if meta.status == 404 else reply


def reason_of(error: Any) -> str:
    """Only the error's type, since the cluster's message may quote a private paper."""
    return str(error.get("type", "")) if isinstance(error, dict) else ""


def _authorization(config: ClusterConfig) -> dict[str, str]:
    address = urlsplit(config.url)
    if key := config.api_key:  # Kibana shows it encoded, and the API also as `id:key`.
        return {"authorization": f"ApiKey {_encoded(key) if ':' in key or not key.isascii() else key}"}
    if address.username:
        return {"authorization": f"Basic {_encoded(unquote(address.username) + ':' + unquote(address.password or ''))}"}
    return {}


def _encoded(secret: str) -> str:
    return base64.b64encode(secret.encode()).decode()


@cache
def _transport(config: ClusterConfig, process_id: int) -> elastic_transport.Transport:
    """One for each process, since a forked worker must not share its parent's connections."""
    address = urlsplit(config.url)
    secure = address.scheme == "https"
    files = {"ca_certs": config.ca_certs, "client_cert": config.client_cert, "client_key": config.client_key}
    tls: dict[str, Any] = {name: path for name, path in files.items() if path}
    tls |= {"verify_certs": config.verify_certs, "ssl_show_warn": False}
    port = address.port or (443 if secure else 80)
    node = elastic_transport.NodeConfig(
        address.scheme, address.hostname or "", port, address.path, **(tls if secure else {})
    )
    return elastic_transport.Transport([node], max_retries=1, meta_header=False)
