from django.apps.registry import Apps
from django.db import migrations, models


def mark_chosen(apps: Apps, _schema_editor: object) -> None:
    """A change that was once confirmed, or was saved with copies, keeps just those."""
    changes = apps.get_model("changes", "Change")._base_manager
    with_copies = changes.annotate(count=models.Count("covers")).filter(count__gt=1).values("pk")
    was_confirmed = models.Q(status="accepted") | models.Q(status_before="accepted")
    changes.filter(was_confirmed | models.Q(pk__in=with_copies)).update(are_copies_chosen=True)


class Migration(migrations.Migration):
    dependencies = [("changes", "0002_passages")]

    operations = [
        migrations.AddField(
            model_name="change",
            name="are_copies_chosen",
            field=models.BooleanField(default=False, help_text="Else confirming it covers the default ones."),
        ),
        migrations.RunPython(mark_chosen, migrations.RunPython.noop),
    ]
