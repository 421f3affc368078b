"""Slows the guessing of passwords. The counts are in the database, so every process keeps the same ones."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Count, Max, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from spaces import people
from spaces.db.locking import write_lock
from spaces.lib.errors import AppError
from spaces.models import FailedSignIn

WINDOW = timedelta(minutes=15)
FIRST_WAIT, LONGEST_WAIT = 5, 60  # seconds; it doubles in between
# Failures in a window before the waits begin. At one guess a minute, a single address cannot reach the second.
FREE_FROM_ONE_PLACE = 5
FREE_IN_ALL = 30


class TooManyTriesError(AppError):
    status = 429

    def __init__(self, seconds: int) -> None:
        super().__init__(_("Too many wrong passwords. Try again in %(seconds)s s.") % {"seconds": seconds})
        self.seconds = seconds


@dataclass(frozen=True)
class Guesser:
    name: str
    address: str
    browser: str = ""  # The mark of a browser that has signed in under this name before.

    def allowances(self) -> dict[str, int]:
        """The free failures of each counter, the narrowest first.

        A known browser has a counter of its own, so that strangers cannot keep its person out.
        """
        if self.browser:
            return {_counter("browser", self.browser): FREE_FROM_ONE_PLACE}
        name = people.folded(self.name)
        return {
            _counter("both", self.address, name): FREE_FROM_ONE_PLACE,
            _counter("name", name): FREE_IN_ALL,
            _counter("address", self.address): FREE_IN_ALL,
        }


def _counter(*parts: str) -> str:
    return salted_hmac(__name__, repr(parts), algorithm="sha256").hexdigest()


@contextmanager
def attempt(guesser: Guesser) -> Iterator[None]:
    """Count a failure, and take it back if the block raises nothing. Guesses that are sent at once thus all count."""
    allowances = guesser.allowances()
    _refuse_if_early(allowances)  # So that a flood takes no write lock.
    with _counting():
        _refuse_if_early(allowances)
        FailedSignIn.objects.filter(at__lt=timezone.now() - WINDOW).delete()
        counted = FailedSignIn.objects.bulk_create(FailedSignIn(counter=each) for each in allowances)
    yield
    with _counting():
        FailedSignIn.objects.filter(Q(pk__in=[row.pk for row in counted]) | Q(counter=counted[0].counter)).delete()


@contextmanager
def _counting() -> Iterator[None]:
    """Guesses take turns at the oldest account's row. On PostgreSQL that stops no space's writer."""
    with write_lock(is_shared=True):
        User.objects.select_for_update(no_key=True).order_by("pk").first()
        yield


def _refuse_if_early(allowances: dict[str, int]) -> None:
    now = timezone.now()
    recent = FailedSignIn.objects.filter(counter__in=allowances, at__gte=now - WINDOW)
    waits = [
        min(FIRST_WAIT * 2 ** (count - allowances[each]), LONGEST_WAIT) - (now - last).total_seconds()
        for each, count, last in recent.values_list("counter").annotate(Count("pk"), Max("at"))
        if count >= allowances[each]
    ]
    if (wait := max(waits, default=0)) > 0:
        raise TooManyTriesError(math.ceil(wait))
