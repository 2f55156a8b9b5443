"""Failures that a user can read and act on. Pages, the API and commands each render them their own way."""

from typing import Any, NotRequired, TypedDict


class ErrorJson(TypedDict):
    success: bool
    error_code: str
    message: str
    remediation: str
    retry_after_seconds: NotRequired[int]


class Problem(Exception):
    """Work that could not be done."""

    status = 500

    def __init__(
        self, code: str, message: object, remediation: object = "", *, status: int = 0, retry_after: int | None = None
    ) -> None:
        self.code, self.message, self.remediation = code, str(message), str(remediation)
        self.status = status or self.status
        self.retry_after = retry_after
        super().__init__(f"{self.message} {self.remediation}".strip())

    def as_json(self) -> dict[str, Any]:
        body = ErrorJson(success=False, error_code=self.code, message=self.message, remediation=self.remediation)
        if self.retry_after is not None:
            body["retry_after_seconds"] = self.retry_after
        return dict(body)


class BadInput(Problem):
    """A request that cannot succeed as it was made."""

    status = 400
