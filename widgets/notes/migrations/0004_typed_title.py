from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("samepage_notes", "0003_reindex_links")]

    operations = [
        migrations.AddField(
            model_name="note", name="typed_title", field=models.BooleanField(default=False, db_default=False)
        )
    ]
