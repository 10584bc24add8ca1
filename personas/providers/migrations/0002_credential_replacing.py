from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("samepage_providers", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="credential",
            name="replacing",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
