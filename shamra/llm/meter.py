"""The types through which model calls are approved beforehand and reported afterwards."""

from collections.abc import Callable
from dataclasses import dataclass

from shamra.llm.failures import Cause

# After these the provider has probably billed the prompt, although it never said so.
PROBABLY_BILLED = (Cause.TIMEOUT, Cause.BROKEN_STREAM, Cause.STOPPED, Cause.EMPTY, Cause.BAD_JSON, Cause.OUT_OF_TOKENS)
MARGIN = 1.3  # Tokenizers differ, and a reservation must not fall short.


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output


@dataclass(frozen=True)
class Attempt:
    operation: str
    model: str
    tokens_input: int | None
    tokens_output: int | None
    tokens_cached: int | None
    latency_ms: int
    error: str  # The cause alone: a server's message may echo the prompt.
    ticket: int | None = None  # What `Admit` returned.
    guess: Tokens = Tokens()  # Estimated from the text sent and received.
    pause: float = 0  # Seconds for which all calls should wait, after a rate limit.

    @property
    def charged(self) -> Tokens:
        """What counts against a budget: the server's figures, or else our guess if it did any work."""
        guess = self.guess if not self.error or self.error in PROBABLY_BILLED else Tokens()
        return Tokens(
            guess.input if self.tokens_input is None else self.tokens_input,
            guess.output if self.tokens_output is None else self.tokens_output,
        )


# Takes an attempt's operation, model and most tokens. Waits until it may start, and returns its reservation's id.
Admit = Callable[[str, str, Tokens], int | None]


def freely(operation: str, model: str, most: Tokens) -> None:
    return None
