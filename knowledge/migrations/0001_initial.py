import uuid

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
            name="Memory",
            fields=[
                (
                    "record",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="memory",
                        serialize=False,
                        to="spaces.record",
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="The knowledgeId. Counted per space, so it tells of no other."
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("concept", "Concept"),
                            ("decision", "Decision"),
                            ("question", "Question"),
                            ("preference", "Preference"),
                            ("experience", "Experience"),
                            ("agreement", "Agreement"),
                            ("rule", "Rule"),
                            ("workflow", "Workflow"),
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
                (
                    "author",
                    models.CharField(
                        choices=[
                            ("owner", "Written by you"),
                            ("agent", "Proposed by an agent"),
                            ("model", "Compiled by the model"),
                            ("import", "Imported"),
                        ],
                        max_length=20,
                    ),
                ),
                ("digest", models.CharField(help_text="Of the wording first proposed.", max_length=64)),
                ("title_key", models.TextField(help_text="The title as [[links]] match it.")),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="merged_from",
                        to="knowledge.memory",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="spaces.space",
                    ),
                ),
            ],
            options={
                "verbose_name": "memory",
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="AgentRecall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("task", models.TextField()),
                ("scope", models.JSONField(default=dict)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="agent_recalls", to="spaces.space"
                    ),
                ),
            ],
            options={
                "verbose_name": "recall",
            },
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("used", "Used"),
                            ("helpful", "Helpful"),
                            ("not_helpful", "Not helpful"),
                            ("outdated", "Outdated"),
                            ("wrong", "Wrong"),
                        ],
                        max_length=20,
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                (
                    "recall",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feedback",
                        to="knowledge.agentrecall",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="feedback", to="knowledge.memory"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MemoryFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField(db_index=True)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="knowledge.memory"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Relation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("label", models.CharField(max_length=60)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("drawn", "Drawn by you"),
                            ("link", "A [[link]] in the text"),
                            ("files", "They name the same files"),
                            ("text", "Their text is alike"),
                            ("import", "Imported"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("accepted", "Confirmed"), ("archived", "Archived")],
                        max_length=20,
                    ),
                ),
                ("confidence", models.FloatField(default=1.0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outgoing",
                        to="knowledge.memory",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="relations",
                        to="spaces.space",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="incoming", to="knowledge.memory"
                    ),
                ),
            ],
            options={
                "verbose_name": "relation",
            },
        ),
        migrations.CreateModel(
            name="ServedMemory",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.FloatField()),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="servings", to="knowledge.memory"
                    ),
                ),
                (
                    "recall",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="served", to="knowledge.agentrecall"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "record",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="source",
                        serialize=False,
                        to="spaces.record",
                    ),
                ),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("paste", "Pasted"),
                            ("file", "File"),
                            ("agent", "Added by an agent"),
                            ("submission", "An agent's submission"),
                            ("conversation", "Conversation"),
                            ("explanation", "Your explanation"),
                        ],
                        max_length=20,
                    ),
                ),
                ("origin", models.CharField(blank=True, max_length=500)),
                ("digest", models.CharField(max_length=64)),
                ("length", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField()),
                (
                    "saved_from",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="saved_sources",
                        to="spaces.thread",
                    ),
                ),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="spaces.space",
                    ),
                ),
            ],
            options={
                "verbose_name": "source",
            },
        ),
        migrations.CreateModel(
            name="WikiLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title_key", models.TextField(db_index=True)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="wiki_links", to="knowledge.memory"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="flag",
                        serialize=False,
                        to="knowledge.memory",
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("outdated", "An agent reported it as outdated."),
                            ("wrong", "An agent reported it as wrong."),
                            ("quote_gone", "Its file has changed, and a quote is no longer in it."),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("is_open", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="flags", to="spaces.space"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Star",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="star",
                        serialize=False,
                        to="knowledge.memory",
                    ),
                ),
                ("constellation", models.PositiveIntegerField()),
                (
                    "is_loose",
                    models.BooleanField(help_text="It had no relation when it was placed, and is grouped by kind."),
                ),
                ("is_hub", models.BooleanField(default=False, help_text="It gives the constellation its name.")),
                ("x", models.FloatField()),
                ("y", models.FloatField()),
                ("z", models.FloatField()),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stars",
                        to="spaces.space",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="usage",
                        serialize=False,
                        to="knowledge.memory",
                    ),
                ),
                ("recalled", models.PositiveIntegerField(default=0)),
                ("used", models.PositiveIntegerField(default=0)),
                ("helpful", models.PositiveIntegerField(default=0)),
                ("not_helpful", models.PositiveIntegerField(default=0)),
                ("outdated", models.PositiveIntegerField(default=0)),
                ("wrong", models.PositiveIntegerField(default=0)),
                (
                    "space",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="usages", to="spaces.space"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "status", "updated_at"], name="knowledge_m_space_i_818f8c_idx"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "status", "kind", "updated_at"], name="knowledge_m_space_i_6219e5_idx"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "digest"], name="knowledge_m_space_i_1fe09e_idx"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["space", "title_key"], name="knowledge_m_space_i_4ad259_idx"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(fields=("space", "number"), name="one_memory_per_number"),
        ),
        migrations.AddIndex(
            model_name="relation",
            index=models.Index(fields=["space", "status", "created_at"], name="knowledge_r_space_i_eee952_idx"),
        ),
        migrations.AddConstraint(
            model_name="relation",
            constraint=models.UniqueConstraint(fields=("source", "target", "label", "origin"), name="relate_once"),
        ),
        migrations.AddConstraint(
            model_name="relation",
            constraint=models.CheckConstraint(
                condition=models.Q(("source", models.F("target")), _negated=True), name="relate_two_memories"
            ),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["space", "created_at"], name="knowledge_s_space_i_7b7e4f_idx"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("space", "digest"), name="one_source_per_text"),
        ),
        migrations.AddIndex(
            model_name="star",
            index=models.Index(fields=["space", "constellation", "is_hub"], name="knowledge_s_space_i_fd9263_idx"),
        ),
    ]
