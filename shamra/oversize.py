"""Waitress refuses an oversized request before Django sees it. This makes that reply a normal API error."""

import json
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from shamra.errors import Problem


class ExplainingTask(ErrorTask):
    def execute(self: Any) -> None:
        if self.request.error.code != 413:
            return super().execute()
        with translation.override("ar" if self.request.headers.get("ACCEPT_LANGUAGE", "").startswith("ar") else "en"):
            advice = _("Up to 100 files and 200 MB can be sent at a time. Send fewer, or split a large file.")
            problem = Problem("request_too_large", _("This request could not be accepted."), advice)
        body = json.dumps(problem.as_json(), ensure_ascii=False).encode()
        self.status, self.content_length = "413 Content Too Large", len(body)
        self.response_headers.append(("Content-Type", "application/json; charset=utf-8"))
        self.set_close_on_finish()
        self.write(body)


class ExplainingChannel(HTTPChannel):
    error_task_class = ExplainingTask
