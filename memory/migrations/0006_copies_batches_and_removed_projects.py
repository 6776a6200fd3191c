from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0005_withheld_entries")]

    operations = [
        migrations.AddField("entryedit", "before_copies", models.IntegerField(default=1)),
        migrations.AddField("project", "removed", models.BooleanField(default=False)),
        migrations.AddField("proposal", "batch", models.TextField(blank=True, db_index=True, default="")),
    ]
