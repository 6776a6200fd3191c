from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="note",
            name="chance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="note",
            name="heard",
            field=models.TextField(
                blank=True,
                choices=[("statement", "Statement"), ("remark", "Remark"), ("pointer", "Pointer")],
                default="",
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="cwd",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="proposal",
            name="lapses_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="proposal",
            name="rank",
            field=models.FloatField(default=0.6),
        ),
        # A rank of 0 marks those that `assistant/rejudging.py` has yet to judge again.
        migrations.RunSQL(
            "UPDATE memory_proposal SET rank = 0 WHERE state = 'pending' AND kind IN ('lesson', 'merge')"
        ),
    ]
