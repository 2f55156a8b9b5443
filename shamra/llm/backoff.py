"""How long to wait before calling a provider again."""

import random
import threading
import time

from shamra.llm.failures import LONGEST_WAIT, ModelError

FIRST_BACKOFF = 1.0
PAUSES_IN_A_MINUTE = 6  # Together these outlast a quota that is counted by the minute.
MOST_PAUSES = 10  # Five to ten minutes in which the provider took no call.


def seconds_after(error: ModelError, earlier_failures: int) -> float:
    backoff: float = FIRST_BACKOFF * 2**earlier_failures * random.uniform(1, 1.5)
    return min(max(backoff, error.retry_after or 0), LONGEST_WAIT)


class RateLimit:
    """Counts consecutive rate limit errors across parallel calls. Counted by each call, the pauses would stay short."""

    def __init__(self) -> None:
        self.pauses, self.seconds, self.since = 0, 0.0, 0.0
        self.skipped_pauses = 0  # Short pauses are skipped once the quota proves to be per minute.
        self.lock = threading.Lock()

    def refused(self, error: ModelError, sent_at: float) -> float:
        """The seconds to wait. Calls that were already under way at the last refusal add no pause of their own."""
        with self.lock:
            if sent_at >= self.since:
                self.seconds = seconds_after(error, min(self.skipped_pauses + self.pauses, MOST_PAUSES))
                self.pauses, self.since = self.pauses + 1, time.monotonic()
            return max(self.seconds, min(error.retry_after or 0, LONGEST_WAIT))

    def accepted(self, sent_at: float) -> None:
        with self.lock:
            if sent_at >= self.since:
                if self.pauses >= PAUSES_IN_A_MINUTE - 1:
                    self.skipped_pauses = PAUSES_IN_A_MINUTE
                self.pauses = 0
