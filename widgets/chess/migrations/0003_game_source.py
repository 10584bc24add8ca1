from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("samepage_chess", "0002_restorable")]

    operations = [
        migrations.AddField(
            model_name="game",
            name="source",
            field=models.TextField(blank=True, default="", help_text="An imported game's own text."),
        ),
    ]
