from django.db import models
from django.utils import timezone


class ModelCall(models.Model):
    """One request to the person's model. What was said is not kept."""

    at = models.DateTimeField(default=timezone.now)
    # In the machine's own time zone, where the cap starts again at midnight.
    day = models.DateField(db_index=True)
    purpose = models.TextField()
    setup = models.TextField()
    tokens = models.IntegerField(default=0)
    # In US dollars; null when the model's price is not known.
    cost = models.FloatField(null=True, default=0.0)
    # Null while the call is under way.
    failure = models.TextField(null=True)
