import datetime
import uuid

import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import spaces.lib.acting


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0010_delivery"),
        ("spaces", "0028_topics"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="reference",
            name="section",
            field=models.CharField(
                choices=[
                    ("M", "Confirmed memories"),
                    ("Q", "Things you said before"),
                    ("S", "Summary items"),
                    ("P", "Passages of sources, not confirmed"),
                    ("T", "Open topics"),
                    ("C", "Changes in force"),
                    ("R", "Recent messages"),
                ],
                max_length=1,
            ),
        ),
        migrations.CreateModel(
            name="CheckInSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_on", models.BooleanField(default=False)),
                ("may_use_model", models.BooleanField(default=False)),
                ("time_zone", models.CharField(default=django.utils.timezone.get_default_timezone_name, max_length=64)),
                ("quiet_from", models.TimeField(default=datetime.time(21, 0))),
                ("quiet_until", models.TimeField(default=datetime.time(9, 0))),
                ("daily_limit", models.PositiveSmallIntegerField(default=1)),
                ("last_sent_at", models.DateTimeField(blank=True, null=True)),
                ("sent_that_day", models.PositiveSmallIntegerField(default=0)),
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="check_in_settings", to="spaces.space"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "check-in settings",
                "constraints": [
                    models.UniqueConstraint(
                        models.F("space"),
                        django.db.models.functions.comparison.Coalesce(
                            "private_to", 0, output_field=models.IntegerField()
                        ),
                        name="check_in_settings_per_person",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("day", models.DateField(blank=True, null=True)),
                ("due_at", models.DateTimeField(blank=True, null=True)),
                ("closes_at", models.DateTimeField()),
                (
                    "is_dismissed",
                    models.BooleanField(default=False, help_text="Whether the person said that it is no topic."),
                ),
                (
                    "has_checked_in",
                    models.BooleanField(default=False, help_text="It stays set when the check-in is deleted."),
                ),
                ("is_unread", models.BooleanField(default=False)),
                (
                    "check_in",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="checked_topic",
                        to="chat.message",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="topics", to="spaces.space"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="topics", to="spaces.version"
                    ),
                ),
            ],
            options={
                "verbose_name": "topic",
                "constraints": [models.UniqueConstraint(fields=("version", "start"), name="one_topic_per_sentence")],
            },
        ),
    ]
