from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("spaces", "0020_rights_and_erasure"),
    ]

    operations = [
        migrations.AddField(
            model_name="thread",
            name="next_title",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="thread",
            name="next_title_at",
            field=models.DateTimeField(blank=True, help_text="When a scheduled change renames it.", null=True),
        ),
    ]
