from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mcpbridge", "0003_learning"),
    ]

    operations = [
        migrations.AddField(
            model_name="agentkey",
            name="token_family",
            field=models.UUIDField(
                blank=True,
                help_text="Of the OAuth tokens that stand for it, if it is a connector's.",
                null=True,
                unique=True,
            ),
        ),
    ]
