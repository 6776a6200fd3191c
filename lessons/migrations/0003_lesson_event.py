from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("lessons", "0002_consent")]

    operations = [migrations.RenameModel("Sighting", "LessonEvent")]
