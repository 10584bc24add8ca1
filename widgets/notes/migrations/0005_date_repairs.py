from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def date_repairs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A repair of unknown date counts as older than any draft."""
    notes = apps.get_model("samepage_notes", "Note")._base_manager.using(schema_editor.connection.alias)
    for pk, repairs in notes.exclude(relinked=[]).values_list("pk", "relinked"):
        notes.filter(pk=pk).update(relinked=[[1, changes] for changes in repairs])


class Migration(migrations.Migration):
    dependencies = [("samepage_notes", "0004_typed_title")]

    operations = [migrations.RunPython(date_repairs)]
