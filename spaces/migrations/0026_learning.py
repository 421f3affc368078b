from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("spaces", "0025_delivery"),
    ]

    operations = [
        migrations.AddField(
            model_name="hookevent",
            name="has_asked_agent",
            field=models.BooleanField(db_default=False, default=False, help_text="To remember a correction."),
        ),
        migrations.AlterField(
            model_name="addition",
            name="reason",
            field=models.CharField(
                choices=[
                    ("standing", "Standing"),
                    ("brief", "Holds here"),
                    ("title", "Only its title, for lack of room"),
                    ("own_file", "Not given: its own rules file says it"),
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
    ]
