from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0004_project_identity_and_sharing"),
    ]

    operations = [
        migrations.CreateModel(
            name="Withheld",
            fields=[
                ("entry_id", models.TextField(primary_key=True, serialize=False)),
            ],
        ),
    ]
