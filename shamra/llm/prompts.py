"""Prompts: instructions from files, and other people's text fenced off as data."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from shamra import text

SHORTEST_EXCERPT = 400  # Characters. Below this, excerpts are dropped instead of shortened.
LANGUAGE_NAMES = {"en": "English", "ar": "Arabic"}  # As a request names them, whatever the page's language.


@dataclass(frozen=True)
class Excerpt:
    """Material that may be shortened or left out when the model's context is small."""

    tag: str
    heading: str
    body: str

    def __str__(self) -> str:
        return "\n".join(filter(None, [f"<{self.tag}>", self.heading, as_data(self.body), f"</{self.tag}>"]))


@dataclass(frozen=True)
class Prompt:
    """Sent in the order of its fields: what calls share comes first, so that providers can cache it."""

    operation: str
    instructions: str
    context: str
    excerpts: tuple[Excerpt, ...] = ()  # Most important first.
    request: str = ""

    @property
    def message(self) -> str:
        return "\n\n".join(filter(None, [self.context, *map(str, self.excerpts), self.request]))

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.instructions + self.message)

    def smaller(self) -> "Prompt | None":
        """The prompt with about half the material, or None when it has none left to give up."""
        longest = max((len(excerpt.body) for excerpt in self.excerpts), default=0)
        if longest > SHORTEST_EXCERPT:
            typical = sorted(len(excerpt.body) for excerpt in self.excerpts)[len(self.excerpts) // 2]
            length = max(SHORTEST_EXCERPT, typical // 2)
            return replace(self, excerpts=tuple(replace(e, body=text.shorten(e.body, length)) for e in self.excerpts))
        return replace(self, excerpts=self.excerpts[: len(self.excerpts) // 2]) if len(self.excerpts) > 1 else None


def estimate_tokens(content: str) -> int:
    """A deliberately high estimate of the tokens in a text, for when the server has given no count."""
    plain = len(content.encode("ascii", "ignore"))
    return int(plain / 4 + (len(content) - plain) / 1.8)


def as_data(content: str) -> str:
    """Escape the text so that it can neither close its enclosing tag nor imitate a citation marker."""
    return re.sub(r"\[(?=\s*\+?@)", "(", re.sub(r"<(?=\s*/|[^\W\d]|\|)", "‹", text.clean(content)))


def fenced(tag: str, content: str) -> str:
    return f"<{tag}>\n{as_data(content)}\n</{tag}>" if content.strip() else ""


@cache
def load(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip()
