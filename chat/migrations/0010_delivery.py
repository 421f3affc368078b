from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0009_deleted_messages"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="branch",
            field=models.CharField(blank=True, help_text="On which an agent last worked.", max_length=160),
        ),
        migrations.AddField(
            model_name="session",
            name="changed_files",
            field=models.TextField(blank=True, help_text="The latest paths that it changed, one a line."),
        ),
    ]
