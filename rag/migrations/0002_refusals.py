"""Release 0.1.0 put a refusal's own words in passages. The history entries keep them, for their user."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FAILED = "It was refused, and the page said why."


def reword(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    entries, passages, vectors = (
        apps.get_model(name).objects.using(schema_editor.connection.alias)
        for name in ("uistate.HistoryEntry", "rag.Passage", "rag.PassageVector")
    )
    for entry in entries.exclude(error__in=["", FAILED]).iterator():
        trouble = [*(problem["message"] for problem in entry.problems), FAILED]
        found = passages.filter(user_id=entry.user_id, source="history", key=str(entry.pk))
        found.update(text=f"Problem: {'; '.join(trouble[:3])}. {entry.summary}", pending=1)
        vectors.filter(passage__in=found).delete()


class Migration(migrations.Migration):
    dependencies = [("rag", "0001_initial"), ("uistate", "0001_initial")]

    operations = [migrations.RunPython(reword, migrations.RunPython.noop, elidable=True)]
