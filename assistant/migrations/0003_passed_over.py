from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("assistant", "0002_recall_receipts")]

    operations = [migrations.RenameField("conversation", "heard", "passed_over")]
