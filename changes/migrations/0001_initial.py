import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("spaces", "0002_postings"),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "record",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="change",
                        serialize=False,
                        to="spaces.record",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("correction", "It was wrong"),
                            ("change", "It has changed"),
                            ("conflict", "It is disputed"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("accepted", "Confirmed"), ("archived", "Archived")],
                        default="pending",
                        max_length=20,
                    ),
                ),
                ("effective_at", models.DateTimeField()),
                (
                    "needs_decision",
                    models.BooleanField(default=True, help_text="Pending, or confirmed but stale or unavailable."),
                ),
                (
                    "status_before",
                    models.CharField(
                        choices=[("pending", "Pending"), ("accepted", "Confirmed"), ("archived", "Archived")],
                        default="pending",
                        help_text="For undo.",
                        max_length=20,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "evidence",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="evidence_for",
                        to="spaces.record",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="spaces.space",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="targeted_by", to="spaces.version"
                    ),
                ),
            ],
            options={
                "verbose_name": "change",
            },
        ),
        migrations.CreateModel(
            name="Cover",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="covers", to="changes.change"
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="covers",
                        to="spaces.record",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["space", "created_at"], name="changes_cha_space_i_cd8f2f_idx"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                condition=models.Q(("needs_decision", True)), fields=["space", "created_at"], name="changes_to_decide"
            ),
        ),
        migrations.AddConstraint(
            model_name="cover",
            constraint=models.UniqueConstraint(fields=("record", "change"), name="cover_once"),
        ),
    ]
