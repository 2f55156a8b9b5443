from collections.abc import Iterable
from typing import IO, Any

from django.utils.translation import gettext as _
from rest_framework import negotiation, parsers
from rest_framework.exceptions import ParseError
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

LARGEST_BODY = 1_000_000  # Bytes. JSON is parsed in memory; files are uploaded as forms.


class JSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        if int(parser_context["request"].META.get("CONTENT_LENGTH") or 0) > LARGEST_BODY:
            raise ParseError(_("The request is larger than 1 MB."))
        try:
            return super().parse(stream, media_type, parser_context)
        except (ParseError, RecursionError) as error:
            position = str(error).partition(" - ")[2]
            raise ParseError(_("The request is not valid JSON.") + f" {position}".rstrip()) from None


class OneFormatPerRoute(negotiation.DefaultContentNegotiation):
    """The URL decides the format, so the Accept header is ignored."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
