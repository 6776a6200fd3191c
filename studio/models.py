from django.db import models
from django.utils import timezone


class GuestLink(models.Model):
    label = models.TextField()
    # The link itself is shown once and not kept.
    digest = models.TextField(unique=True)
    sees_policies = models.BooleanField(default=False)
    made = models.DateTimeField(default=timezone.now)
