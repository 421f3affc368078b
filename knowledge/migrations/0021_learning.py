from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("knowledge", "0020_delivery"),
    ]

    operations = [
        migrations.AddField(
            model_name="usage",
            name="not_followed",
            field=models.PositiveIntegerField(db_default=0, default=0, help_text="Given, and then said again."),
        ),
    ]
