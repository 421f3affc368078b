"""Times as they cross the boundary: ISO 8601, and local unless they carry an offset."""

from datetime import UTC, datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from spaces.lib.errors import AppError

# Far enough inside datetime's range for any conversion between zones.
YEARS = range(1900, 9000)


def parse_time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        time = None
    if time is None or time.year not in YEARS:
        raise AppError(_("Give the time in ISO 8601, from 1900 on, such as 2026-03-01T09:30:00+08:00."))
    # In UTC, since PostgreSQL refuses an offset of over 16 hours, which Python reads.
    return (time if timezone.is_aware(time) else timezone.make_aware(time)).astimezone(UTC)


def iso(time: datetime) -> str:
    return timezone.localtime(time).isoformat()
