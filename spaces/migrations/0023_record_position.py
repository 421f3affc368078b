from django.db import migrations, models

# Until now, a thread was read in the order of its records' keys.
NUMBER_BY_KEY = """
    UPDATE spaces_record SET position = numbered.number
    FROM (
        SELECT id, row_number() OVER (PARTITION BY thread_id ORDER BY id) AS number
        FROM spaces_record WHERE thread_id IS NOT NULL
    ) AS numbered
    WHERE numbered.id = spaces_record.id
"""


class Migration(migrations.Migration):
    dependencies = [("spaces", "0022_partitions")]

    operations = [
        migrations.AddField(
            "record",
            "position",
            models.PositiveIntegerField(default=0, help_text="Its place in its thread, from 1. There may be gaps."),
        ),
        migrations.RunSQL(NUMBER_BY_KEY, migrations.RunSQL.noop),
        migrations.AddConstraint(
            "record", models.UniqueConstraint(fields=("thread", "position"), name="one_record_per_position")
        ),
        migrations.AlterField(
            "record",
            "thread",
            models.ForeignKey("spaces.thread", models.CASCADE, null=True, related_name="records", db_index=False),
        ),
    ]
