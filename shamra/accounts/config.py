"""The site's address and its mail server, read with the settings."""

from typing import Any
from urllib.parse import unquote, urlsplit

from shamra.environment import Environment


def public_url(env: Environment) -> str:
    url = env.url("SHAMRA_PUBLIC_URL")
    if any(name == "SHAMRA_PUBLIC_URL" for name, _, _ in env.problems):
        return ""
    if urlsplit(url).path:
        env.problems.append(("SHAMRA_PUBLIC_URL", "site_url", ""))
    return url


def mail_config(env: Environment) -> dict[str, Any]:
    """Django's mail settings, or none."""
    if not (url := env.text("SHAMRA_MAIL_URL")):
        return {}
    # A link in a message must not come from a request's Host header.
    env.require("SHAMRA_PUBLIC_URL", "SHAMRA_MAIL_URL")
    try:
        parts = urlsplit(url)
        port = parts.port or {"smtp": 587, "smtps": 465}[parts.scheme]
        if parts.scheme not in ("smtp", "smtps") or not parts.hostname:
            raise ValueError
    except (KeyError, ValueError):
        env.problems.append(("SHAMRA_MAIL_URL", "mail_url", ""))
        return {}
    return {
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_SSL": parts.scheme == "smtps",
        "EMAIL_USE_TLS": parts.scheme == "smtp" and bool(parts.username),  # A password never travels in the clear.
        "EMAIL_TIMEOUT": 20,
        "DEFAULT_FROM_EMAIL": env.require("SHAMRA_MAIL_FROM", "SHAMRA_MAIL_URL"),
    }
