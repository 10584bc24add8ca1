from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("samepage_notes", "0001_initial")]

    operations = [
        migrations.AlterModelManagers(name="note", managers=[("with_deleted", models.Manager())]),
        migrations.AlterModelManagers(name="workspace", managers=[("with_deleted", models.Manager())]),
        migrations.AddField(model_name="attachment", name="legacy_name", field=models.BinaryField(null=True)),
        migrations.AddField(model_name="note", name="legacy_name", field=models.BinaryField(null=True)),
        migrations.AddField(
            model_name="note",
            name="encoding",
            field=models.CharField(blank=True, default="", max_length=40),
            preserve_default=False,
        ),
        migrations.AddField(model_name="note", name="relinked", field=models.JSONField(default=list)),
    ]
