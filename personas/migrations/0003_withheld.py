from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models

MADE_FOR_OUTSIDE = "Its persona was an outside one when it was made. That can change, and this does not."


def withhold_recollections(apps: Apps, schema_editor: object) -> None:
    """What these repeat may have been forgotten since."""
    messages = apps.get_model("personas", "Message").objects
    messages.filter(models.Q(source="chatContext") | models.Q(answer__source="chatContext")).update(
        withheld=True
    )


def mark_outside(apps: Apps, schema_editor: object) -> None:
    """Only what still waits. A finished reply may be from before its persona was an outside one."""
    apps.get_model("personas", "InboxItem").objects.filter(persona__outside=True).update(outside=True)
    apps.get_model("personas", "Message").objects.filter(item__outside=True).update(outside=True)


class Migration(migrations.Migration):
    dependencies = [("personas", "0002_consent"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.AddField(
            model_name="message",
            name="withheld",
            field=models.BooleanField(
                default=False,
                db_default=False,
                help_text="It keeps or drops a memory, so no persona reads it.",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="outside",
            field=models.BooleanField(default=False, db_default=False, help_text=MADE_FOR_OUTSIDE),
        ),
        migrations.AddField(
            model_name="inboxitem",
            name="outside",
            field=models.BooleanField(default=False, db_default=False, help_text=MADE_FOR_OUTSIDE),
        ),
        migrations.CreateModel(
            name="Cutoff",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=models.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.RunPython(withhold_recollections, migrations.RunPython.noop),
        migrations.RunPython(mark_outside, migrations.RunPython.noop),
    ]
