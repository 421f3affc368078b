import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import spaces.lib.acting


class Migration(migrations.Migration):
    dependencies = [
        ("mcpbridge", "0002_members_and_private_rows"),
        ("spaces", "0026_learning"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Offer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("session_key", models.CharField(max_length=64)),
                ("revision", models.PositiveIntegerField()),
                (
                    "code",
                    models.CharField(blank=True, help_text="Empty if it was shown with its link alone.", max_length=8),
                ),
                ("is_used", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "private_to",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        default=spaces.lib.acting.person_id,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="offers",
                        to="spaces.record",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="offers",
                        to="spaces.space",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["space", "session_key"], name="mcpbridge_o_space_i_4947f3_idx")],
            },
        ),
    ]
