import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def keep_stopping(apps: Apps, _editor: object) -> None:
    """The rules that stop agents today count as agreed to. `stopping/upgrade.py` writes each one out."""
    consent, projects = apps.get_model("lessons", "Consent"), apps.get_model("memory", "Project").objects
    consent.objects.bulk_create(
        consent(project_id=pk, rule="") for pk in [None, *projects.values_list("pk", flat=True)]
    )


class Migration(migrations.Migration):
    dependencies = [
        ("lessons", "0001_initial"),
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="sighting",
            name="kind",
            field=models.TextField(
                choices=[
                    ("briefed", "Briefed"),
                    ("warned", "Warned"),
                    ("stopped", "Stopped"),
                    ("reminded", "Reminded"),
                    ("taught", "Taught"),
                    ("noticed", "Noticed"),
                    ("came back", "Came Back"),
                    ("contradicted", "Contradicted"),
                ]
            ),
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rule", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="memory.project"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "rule"), name="one_consent")],
            },
        ),
        migrations.RunPython(keep_stopping, migrations.RunPython.noop),
    ]
