from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("spaces", "0027_outline"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("compile", "Compilation"),
                    ("conflicts", "Check for conflicts"),
                    ("summary", "Summary"),
                    ("reply", "Reply"),
                    ("check_in", "Check-in"),
                    ("import", "Import"),
                ],
                max_length=20,
            ),
        ),
    ]
