from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spaces.lib import acting, limits
from spaces.models.account import Right
from spaces.models.event import Event
from spaces.models.space import Role, Space


class AuditEntry(models.Model):
    """Who decided or deleted what, or changed members, keys or accounts. It names an item by its id alone."""

    class Action(models.TextChoices):
        """What is noted beside the actions of the timeline."""

        DELETED = "deleted", _("Deleted")
        MEMBER_ADDED = "member_added", _("Member added")
        ROLE_CHANGED = "role_changed", _("Role changed")
        MEMBER_REMOVED = "member_removed", _("Member removed")
        KEY_MADE = "key_made", _("Key made")
        KEY_REVOKED = "key_revoked", _("Key revoked")
        SPACE_IMPORTED = "space_imported", _("Space imported")
        SPACE_DELETED = "space_deleted", _("Space deleted")
        ACCOUNT_ADDED = "account_added", _("Account added")
        ACCOUNT_DISABLED = "account_disabled", _("Account disabled")
        ACCOUNT_ENABLED = "account_enabled", _("Account enabled")
        ACCOUNT_ERASED = "account_erased", _("Account erased")
        RIGHT_GRANTED = "right_granted", _("Right granted")
        RIGHT_REVOKED = "right_revoked", _("Right revoked")
        LINK_MADE = "link_made", _("Sign-in link made")

    space = models.ForeignKey(
        Space,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="audit",
        db_index=False,
        help_text="Empty for what concerns the whole server.",
    )
    user_name = models.CharField(max_length=limits.USER_NAME, blank=True, default=acting.person_name)
    action = models.CharField(max_length=20, choices=[*Event.Action.choices, *Action.choices])
    kind = models.CharField(max_length=20, choices=Event.Kind, blank=True)
    item = models.UUIDField(null=True, blank=True, help_text="The id of a record, a key or a space.")
    name = models.CharField(max_length=limits.USER_NAME, blank=True, help_text="Of the person or key concerned.")
    role = models.CharField(max_length=20, choices=Role, blank=True)
    earlier_role = models.CharField(max_length=20, choices=Role, blank=True, db_default="", default="")
    right = models.CharField(max_length=20, choices=Right, blank=True, db_default="", default="")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [models.Index(fields=["space", "at"])]

    def __str__(self) -> str:
        return f"{self.user_name} {self.action}"
