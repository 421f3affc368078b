"""Who may register a client. A connector does so before anyone has signed in, so it is anyone, within bounds."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone
from oauth2_provider.models import Application, clear_expired

LARGEST_REQUEST = 16 * 1024
# Of the clients that nobody has signed in with.
MOST_UNUSED = 200
UNUSED_KEPT = timedelta(hours=1)


class WithinBounds:
    def has_permission(self, request: HttpRequest) -> bool:
        if len(request.body) > LARGEST_REQUEST:
            return False
        unused = Application.objects.filter(
            registration_source=Application.RegistrationSource.DCR, refreshtoken=None, grant=None
        )
        if unused.count() < MOST_UNUSED:
            return True
        clear_expired()
        deleted, _by_model = unused.filter(created__lt=timezone.now() - UNUSED_KEPT).delete()
        return bool(deleted)
