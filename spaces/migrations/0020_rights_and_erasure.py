from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def fill_earlier_roles(apps: Any, schema_editor: Any) -> None:
    """Each row's earlier role is the one that the row before it gave."""
    entries = apps.get_model("spaces", "AuditEntry").objects.using(schema_editor.connection.alias)
    roles: dict[tuple[int, str], str] = {}
    for entry in entries.filter(action__in=["member_added", "role_changed", "member_removed"]).order_by("pk"):
        member = (entry.space_id, entry.name)
        entries.filter(pk=entry.pk).update(earlier_role=roles.get(member, ""))
        roles[member] = entry.role


class Migration(migrations.Migration):
    dependencies = [
        ("spaces", "0019_withdrawn_event"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="auditentry",
            name="earlier_role",
            field=models.CharField(
                blank=True,
                choices=[
                    ("reader", "Reader"),
                    ("contributor", "Contributor"),
                    ("reviewer", "Reviewer"),
                    ("owner", "Owner"),
                ],
                db_default="",
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="right",
            field=models.CharField(
                blank=True,
                choices=[("spaces", "Make spaces"), ("invite", "Invite new people")],
                db_default="",
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="passwordlink",
            name="made_by",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="auditentry",
            name="action",
            field=models.CharField(
                choices=[
                    ("added", "Added"),
                    ("proposed", "Proposed"),
                    ("shared", "Shared"),
                    ("withdrawn", "Withdrawn"),
                    ("confirmed", "Confirmed"),
                    ("edited", "Edited"),
                    ("archived", "Archived"),
                    ("reopened", "Returned to review"),
                    ("merged", "Merged"),
                    ("standing", "Made standing"),
                    ("not_standing", "No longer standing"),
                    ("deleted", "Deleted"),
                    ("member_added", "Member added"),
                    ("role_changed", "Role changed"),
                    ("member_removed", "Member removed"),
                    ("key_made", "Key made"),
                    ("key_revoked", "Key revoked"),
                    ("space_imported", "Space imported"),
                    ("space_deleted", "Space deleted"),
                    ("account_added", "Account added"),
                    ("account_disabled", "Account disabled"),
                    ("account_enabled", "Account enabled"),
                    ("account_erased", "Account erased"),
                    ("right_granted", "Right granted"),
                    ("right_revoked", "Right revoked"),
                    ("link_made", "Sign-in link made"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="erasure", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "right",
                    models.CharField(
                        choices=[("spaces", "Make spaces"), ("invite", "Invite new people")], max_length=20
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "right"), name="grant_once")],
            },
        ),
        migrations.RunPython(fill_earlier_roles, migrations.RunPython.noop),
    ]
