import django.db.models.deletion
from django.db import migrations, models
from django.db.models.functions import Coalesce


def rename_column(table: str) -> migrations.RunSQL:
    statement = "ALTER TABLE {} RENAME COLUMN {} TO {}"
    forwards, backwards = ("shelf_id", "partition_id"), ("partition_id", "shelf_id")
    return migrations.RunSQL(statement.format(table, *forwards), statement.format(table, *backwards))


class Migration(migrations.Migration):
    dependencies = [("spaces", "0021_scheduled_titles")]

    operations = [
        migrations.RemoveConstraint("shelf", "one_shelf_per_kind"),
        migrations.RenameModel("Shelf", "Partition"),
        migrations.AlterModelOptions("partition", {}),
        migrations.RenameField("vector", "shelf", "partition"),
        migrations.AlterField(
            "partition",
            "space",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="partitions", to="spaces.space"
            ),
        ),
        migrations.AddConstraint(
            "partition",
            models.UniqueConstraint(
                models.F("space"),
                models.F("kind"),
                Coalesce("private_to", 0, output_field=models.IntegerField()),
                name="one_partition_per_kind",
            ),
        ),
        rename_column("search_term"),
        rename_column("search_block"),
    ]
