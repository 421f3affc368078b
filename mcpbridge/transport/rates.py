"""How often a key may call. It is counted in each process's memory, so that counting costs no write."""

import math
import threading
import time
from collections import Counter

from spaces.lib import limits
from spaces.lib.errors import AppError

MINUTE = 60


class TooManyRequestsError(AppError):
    status = 429

    def __init__(self, seconds: int) -> None:
        super().__init__(f"A key may make {limits.REQUESTS_A_MINUTE:,} requests a minute. Try again in {seconds} s.")
        self.seconds = seconds


class RateLimiter:
    """Each key's requests in the current minute. A minute begins with the first request after the last one ended."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.counts: Counter[str] = Counter()
        self.end = -math.inf

    def count(self, key_hash: str) -> None:
        with self.lock:
            if (now := time.monotonic()) >= self.end:
                self.counts.clear()
                self.end = now + MINUTE
            if self.counts[key_hash] >= limits.REQUESTS_A_MINUTE:
                raise TooManyRequestsError(min(math.ceil(self.end - now), MINUTE))
            self.counts[key_hash] += 1


meter = RateLimiter()
