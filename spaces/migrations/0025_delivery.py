from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("spaces", "0024_embeddings"),
    ]

    operations = [
        migrations.AddField(
            model_name="hookevent",
            name="subagent",
            field=models.CharField(blank=True, help_text="Its context is its own.", max_length=60),
        ),
        migrations.AddField(
            model_name="thread",
            name="is_scripted",
            field=models.BooleanField(db_default=False, default=False, help_text="A program gave its prompts."),
        ),
        migrations.AlterField(
            model_name="addition",
            name="reason",
            field=models.CharField(
                choices=[
                    ("standing", "Standing"),
                    ("brief", "Holds here"),
                    ("title", "Only its title, for lack of room"),
                    ("correction", "What you said next"),
                    ("recent", "A recent conversation"),
                    ("match", "A strong match"),
                    ("statement", "Something lasting that you said"),
                    ("file", "About a file that it used"),
                    ("failure", "About an error that it met"),
                    ("taken_up", "The work that you took up"),
                    ("named", "A strong match, only named"),
                    ("change", "A change in force"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="hookevent",
            name="kind",
            field=models.CharField(
                choices=[
                    ("start", "Session started"),
                    ("resume", "Session resumed"),
                    ("subagent", "Subagent started"),
                    ("prompt", "Prompt"),
                    ("answer", "Answer"),
                    ("tool", "Tool call"),
                ],
                max_length=20,
            ),
        ),
    ]
