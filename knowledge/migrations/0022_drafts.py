import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import spaces.lib.acting


class Migration(migrations.Migration):
    dependencies = [
        ("knowledge", "0021_learning"),
        ("spaces", "0028_topics"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("title", models.CharField(max_length=160)),
                ("body", models.TextField()),
                ("details", models.JSONField()),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drafts",
                        to="knowledge.memory",
                    ),
                ),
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
                    "space",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="spaces.space"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("memory", "number"), name="one_draft_per_number")],
            },
        ),
    ]
