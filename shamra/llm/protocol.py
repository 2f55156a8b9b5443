"""The interface through which agents call a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from shamra.llm.prompts import Prompt

Json = dict[str, Any]
Together = Callable[[Sequence[Callable[[], Any]]], list[Any]]  # Makes several calls, in parallel if it can.


@dataclass(frozen=True)
class Prose:
    text: str
    cut_short: bool = False


class LLM(Protocol):
    def write(self, prompt: Prompt, words: int, on_text: Callable[[str], None]) -> Prose:
        """Stream prose of about `words` words. `on_text` gets all the text so far, which a retry starts anew."""

    def fill(self, prompt: Prompt, schema: Json, on_field: Callable[[str, Any], None] | None = None) -> Json:
        """An object with every field of the schema. What the model left out is empty.

        If the reply can be streamed, `on_field` gets each field that has content once, as soon as it is whole.
        """
