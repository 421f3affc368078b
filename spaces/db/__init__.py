"""All SQL that only one database speaks, and most of the code that leans on the ORM's internals.

The modules here serve both databases, and hand what differs to their namesakes in `sqlite/` and `postgres/`.
"""

from django.conf import settings


def is_postgres() -> bool:
    return bool(settings.DATABASE_URL)
