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
            name="rival",
            field=models.ForeignKey(
                blank=True,
                help_text="Of a second code: the memory that it replaces by a proposal, or keeps beside a change's words.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="spaces.version",
            ),
        ),
    ]
