from django.apps.registry import Apps
from django.db import migrations, models


def leave_sharing_undecided(apps: Apps, _editor: object) -> None:
    apps.get_model("memory", "Project").objects.update(shared=None)


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0003_project_recall"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="first_commit",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="project",
            name="loose",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="origin",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="project",
            name="shared",
            field=models.BooleanField(default=False, null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="modified",
            field=models.BigIntegerField(default=0),
        ),
        migrations.RunPython(leave_sharing_undecided, migrations.RunPython.noop),
    ]
