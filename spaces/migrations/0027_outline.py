from typing import Any

from django.db import migrations, models


def read_again(apps: Any, _schema_editor: Any) -> None:
    """Passages gain their headings, by a worker. A synced folder is read afresh, since its files read anew."""
    apps.get_model("spaces", "Imported").objects.exclude(stamp="").update(stamp="")
    if apps.get_model("spaces", "Record").objects.filter(kind="source").exists():
        preferences = apps.get_model("spaces", "Preference").objects
        preferences.update_or_create(name="reindex", defaults={"value": {"due": True}})


class Migration(migrations.Migration):
    dependencies = [
        ("spaces", "0026_learning"),
    ]

    operations = [
        migrations.AddField(
            model_name="passage",
            name="outline",
            field=models.TextField(blank=True, help_text="The headings that it stands under, as Markdown."),
        ),
        migrations.RunPython(read_again, migrations.RunPython.noop),
    ]
