"""Release 0.1.0 kept no record of what its users took back, and told personas a refusal's own words."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

FAILED = "It was refused, and the page said why."


def withhold(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    messages, cutoffs, rooms, items, tips, passages = (
        apps.get_model(name).objects.using(schema_editor.connection.alias)
        for name in (
            "personas.Message",
            "personas.Cutoff",
            "personas.Room",
            "personas.InboxItem",
            "personas.Tip",
            "rag.Passage",
        )
    )
    for user_id in messages.values_list("user_id", flat=True).distinct():
        cutoffs.update_or_create(user_id=user_id, defaults={"at": timezone.now()})
    for room in rooms.exclude(attached=[]).iterator():
        notes = passages.filter(user_id=room.user_id, source="notes", key__in=room.attached)
        rooms.filter(pk=room.pk).update(attached=list(notes.values_list("key", flat=True)))
    for item in items.filter(change__has_key="error").exclude(change__error="").iterator():
        items.filter(pk=item.pk).update(change=item.change | {"error": FAILED})
    for tip in tips.exclude(action="").iterator():
        problems = {key: problem | {"message": ""} for key, problem in tip.problems.items()}
        tips.filter(pk=tip.pk).update(problems=problems)


class Migration(migrations.Migration):
    dependencies = [("personas", "0004_answers"), ("rag", "0001_initial")]

    operations = [migrations.RunPython(withhold, migrations.RunPython.noop, elidable=True)]
