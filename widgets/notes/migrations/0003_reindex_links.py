"""Release 0.1.0 indexed only wiki links, missed some of those, and dropped a deleted note's."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from widgets.notes.text import parsing, syntax
from widgets.toolkit import in_batches


def reindex(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    note_rows, link_rows, alias_rows = (
        apps.get_model("samepage_notes", name)._base_manager.using(schema_editor.connection.alias)
        for name in ("Note", "Link", "Alias")
    )
    link_rows.all().delete()
    alias_rows.all().delete()
    # A deleted workspace is indexed when it is restored.
    notes = note_rows.filter(workspace__deleted_at=None).values_list("pk", "workspace_id", "body")
    for note_id, workspace_id, body in in_batches(notes, 200):
        owners = {"workspace_id": workspace_id, "note_id": note_id}
        links = [
            link_rows.model(**owners, target=target, name=syntax.name_of(target))
            for target in parsing.targets(body)
        ]
        aliases = [alias_rows.model(**owners, name=name) for name in syntax.aliases(syntax.split(body)[0])]
        link_rows.bulk_create(links, batch_size=2000)
        alias_rows.bulk_create(aliases)


class Migration(migrations.Migration):
    dependencies = [("samepage_notes", "0002_legacy_name")]

    operations = [migrations.RunPython(reindex, migrations.RunPython.noop, elidable=True)]
