"""What accounts need beside Django's own users and sessions."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Right(models.TextChoices):
    """What only an administrator may do, until they grant it to someone."""

    SPACES = "spaces", _("Make spaces")
    INVITE = "invite", _("Invite new people")


class Grant(models.Model):
    """A right that an administrator has given to a person."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants", db_index=False)
    right = models.CharField(max_length=20, choices=Right)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "right"], name="grant_once")]

    def __str__(self) -> str:
        return f"{self.right} for {self.user_id}"


class Erasure(models.Model):
    """The mark of an erased account. Its row stays, under a placeholder, so that nobody else can take its place."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="erasure")

    def __str__(self) -> str:
        return f"of {self.user_id}"


class PasswordLink(models.Model):
    """The one link by which a person may set their password. Its token is signed over this row, and is not stored."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"for {self.user_id}"


class FailedSignIn(models.Model):
    """A wrong password, counted against a name, an address or a browser."""

    counter = models.CharField(max_length=64, db_index=True, help_text="A keyed hash, as a name may be a password.")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.at)
