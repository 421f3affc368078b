from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("knowledge", "0019_merge_standing"),
    ]

    operations = [
        migrations.AddField(
            model_name="usage",
            name="given",
            field=models.PositiveIntegerField(db_default=0, default=0, help_text="By a hook."),
        ),
        migrations.AlterField(
            model_name="flag",
            name="reason",
            field=models.CharField(
                choices=[
                    ("outdated", "An agent reported it as outdated."),
                    ("wrong", "An agent reported it as wrong."),
                    ("quote_gone", "Its file has changed, and a quote is no longer in it."),
                    ("file_gone", "The file that it quotes is gone from its folder."),
                    ("code_gone", "A file that it names is gone from the repository's default branch."),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="flagreport",
            name="reason",
            field=models.CharField(
                choices=[
                    ("outdated", "An agent reported it as outdated."),
                    ("wrong", "An agent reported it as wrong."),
                    ("quote_gone", "Its file has changed, and a quote is no longer in it."),
                    ("file_gone", "The file that it quotes is gone from its folder."),
                    ("code_gone", "A file that it names is gone from the repository's default branch."),
                ],
                max_length=20,
            ),
        ),
    ]
