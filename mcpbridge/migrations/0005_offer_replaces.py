import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mcpbridge", "0004_connectors"),
        ("spaces", "0028_topics"),
    ]

    operations = [
        migrations.AddField(
            model_name="offer",
            name="replaces",
            field=models.ForeignKey(
                blank=True,
                help_text="The memory, as shown, in whose place this code puts the proposal.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="spaces.version",
            ),
        ),
    ]
