from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def record_choices(apps: Apps, schema_editor: object) -> None:
    """A user with a saved key and none in use has built-in answers."""
    keys = apps.get_model("samepage_providers", "Credential").objects
    users = keys.filter(saved=True).exclude(user__in=keys.filter(chosen=True).values("user"))
    for user_id in set(users.values_list("user", flat=True)):
        apps.get_model("samepage_providers", "BuiltInChoice").objects.create(user_id=user_id)


class Migration(migrations.Migration):
    dependencies = [
        ("samepage_providers", "0002_credential_replacing"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="BuiltInChoice",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        to=settings.AUTH_USER_MODEL,
                        on_delete=models.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                    ),
                )
            ],
        ),
        migrations.RunPython(record_choices, migrations.RunPython.noop),
    ]
