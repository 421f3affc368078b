from datetime import timedelta

from django.db import migrations, models
from django.db.migrations.state import StateApps

# No person makes a memory standing and merges another into it this quickly.
SAME_TRANSACTION = timedelta(seconds=1)


def note_given_standing(apps: StateApps, _schema_editor: object) -> None:
    """A merge made the kept memory standing if that was the last thing done to its mark, and was logged with it."""
    events = apps.get_model("spaces", "Event").objects.order_by("pk")
    merges = apps.get_model("knowledge", "Merge").objects
    for merge in merges.filter(duplicate__is_standing=True, duplicate__merged_into__is_standing=True):
        kept = merge.duplicate.merged_into_id
        merged = events.filter(version__record=merge.pk, action="merged").last()
        marked = events.filter(version__record=kept, action__in=["standing", "not_standing"]).last()
        if merged and marked and marked.pk < merged.pk and merged.at - marked.at < SAME_TRANSACTION:
            merges.filter(pk=merge.pk).update(gave_standing=True)


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0018_fact_label")]

    operations = [
        migrations.AddField(
            model_name="merge",
            name="gave_standing",
            field=models.BooleanField(default=False, help_text="The kept memory is standing only through it."),
        ),
        migrations.AddField(
            model_name="merge",
            name="gave_suggestion",
            field=models.BooleanField(default=False, help_text="The same, of the suggestion that it be standing."),
        ),
        migrations.RunPython(note_given_standing, migrations.RunPython.noop),
    ]
