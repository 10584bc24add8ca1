from django.apps.registry import Apps
from django.db import migrations, models


def withhold_recollections(apps: Apps, schema_editor: object) -> None:
    """What these repeat may have been forgotten since."""
    messages = apps.get_model("personas", "Message").objects
    messages.filter(models.Q(source="chatContext") | models.Q(answer__source="chatContext")).update(
        withheld=True
    )


class Migration(migrations.Migration):
    dependencies = [("personas", "0002_consent")]

    operations = [
        migrations.AddField(
            model_name="message",
            name="withheld",
            field=models.BooleanField(
                default=False, db_default=False, help_text="It may repeat a memory, so no persona reads it."
            ),
        ),
        migrations.RunPython(withhold_recollections, migrations.RunPython.noop),
    ]
