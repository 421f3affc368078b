from typing import Any
from uuid import uuid4

import django.db.models.deletion
from django.db import migrations, models


def carry_over(apps: Any, schema_editor: Any) -> None:
    """Keep the stored vectors. If some may cover only a passage's start, they serve until all are made anew."""
    preference = apps.get_model("spaces", "Preference").objects.filter(name="semantic").first()
    if not (preference and preference.value):
        return
    schema_editor.execute(
        """INSERT INTO spaces_embedding (passage_id, partition_id, generation, vector, windows)
           SELECT passage_id, partition_id, %s, vector, coalesce(windows, 1) FROM spaces_vector ORDER BY passage_id""",
        [preference.value["generation"]],
    )
    if apps.get_model("spaces", "Vector").objects.filter(windows=None).exists():
        preference.value = preference.value | {"generation": uuid4().hex, "previous": preference.value}
        preference.save()


class Migration(migrations.Migration):
    dependencies = [("spaces", "0023_record_position")]

    operations = [
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("generation", models.CharField(help_text="That of the model's choice.", max_length=32)),
                ("vector", models.BinaryField()),
                ("windows", models.PositiveIntegerField()),
                (
                    "partition",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="spaces.partition",
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="spaces.passage",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["partition", "generation", "id"], name="embeddings_in_order")],
                "constraints": [models.UniqueConstraint(fields=("passage", "generation"), name="embed_once")],
            },
        ),
        migrations.RunPython(carry_over),
        migrations.DeleteModel(name="Vector"),
    ]
