import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import uistate.models


class Migration(migrations.Migration):
    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
        ("uistate", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="HistoryStart",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="widgetstate",
            name="action",
            field=models.CharField(
                db_default="",
                editable=False,
                help_text="What made the row dirty, if an action did.",
                max_length=200,
            ),
        ),
        migrations.AddField(
            model_name="widgetstate",
            name="changed_at",
            field=models.DateTimeField(
                db_default=django.db.models.functions.datetime.Now(),
                help_text="When it began to show its summary.",
            ),
        ),
        migrations.AddField(
            model_name="widgetstate",
            name="sealed",
            field=models.TextField(
                db_default="", editable=False, help_text="Both parts, encrypted, if redaction changed either."
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="shown_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="When the widget began to show this summary.",
            ),
        ),
        migrations.AlterField(
            model_name="widgetstate",
            name="params",
            field=uistate.models.VerbatimJSONField(default=dict, editable=False),
        ),
        migrations.AlterField(
            model_name="widgetstate",
            name="private",
            field=uistate.models.VerbatimJSONField(default=dict, editable=False),
        ),
        migrations.AlterField(
            model_name="widgetstate",
            name="state",
            field=uistate.models.VerbatimJSONField(default=dict, help_text="The shared fields."),
        ),
    ]
